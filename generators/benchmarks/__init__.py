"""Benchmark suites, which are too large to commit. See docs/benchmarks.md."""
