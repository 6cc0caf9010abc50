"""The command line, and the worker that serves the same commands to QGIS."""
