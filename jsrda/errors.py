"""The error that users see as one line, without a traceback."""


class InputError(ValueError):
    """A file, setting or dataset cannot be used. The message names it and the cause."""
