"""Benchmarks: `make bench` for the stages beside their peers, `make bench ARGS=scale` for full-size runs."""
