"""What is handed on: the print layout, charts, map styles, and lists for field teams."""
