"""Totals and measurements of mapped buildings and ruptures. Needs QGIS and numpy, but no widget and no engine."""
