"""Times whole jobs beside their yardsticks: `./run python -m aftermap.benchmarks --help`."""
