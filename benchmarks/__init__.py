"""Speed measurements: run `python -m benchmarks`."""
