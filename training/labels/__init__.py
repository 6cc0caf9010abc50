"""Reads what users have labelled, from layers and folders."""
