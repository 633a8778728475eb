"""Workers for runtimes that have a Python interface. See docs/backends.md."""
