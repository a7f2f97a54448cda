"""Defaults that the command line shows in its help, before any analytics are loaded."""

DEFAULT_MIN_PEOPLE = 5
