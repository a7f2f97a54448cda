"""The one exception that users are meant to see."""


class UrmoveError(ValueError):
    """A mistake that the user can mend. The message says how, and never holds a user id."""
