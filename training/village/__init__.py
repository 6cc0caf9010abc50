"""Generated villages with known buildings and damage, for training, tests and the demo."""
