"""Checking a result layer object by object. The widgets are in `ui`."""
