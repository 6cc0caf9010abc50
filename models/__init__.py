"""The networks, their cards and the bundled weights."""
