"""Turns the history that scripts/nightly keeps into one static page."""
