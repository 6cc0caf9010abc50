"""Drawn cracks and their lookalikes, and the samples that teach a rupture network."""
