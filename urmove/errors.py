"""The one exception that users are meant to see."""


class UrmoveError(ValueError):
    """A mistake that the user can mend. The message says how, and never holds a user id."""


class UnavailableError(UrmoveError):
    """The fault is the disk's and not the caller's, so the same request may work later."""
