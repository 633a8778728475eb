"""Benchmark suites, which are too large to commit. See docs/performance.md."""
