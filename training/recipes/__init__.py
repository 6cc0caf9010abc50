"""One runnable module for each bundled model."""
