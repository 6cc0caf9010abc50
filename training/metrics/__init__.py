"""Scores of a result against a reference. Geometries here are in metres on the ground."""
