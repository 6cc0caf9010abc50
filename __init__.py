"""Aftermap: damaged buildings and surface ruptures from orthophotos."""
