"""The suites. Every module here is imported, and registers its own with `@suite`."""
