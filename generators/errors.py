"""The generators' error type."""


class GeneratorError(Exception):
    """A suite cannot be generated as it is written."""
