"""The error that users see as one line, without a traceback."""

from collections.abc import Sequence
from typing import Any


class InputError(ValueError):
    """A file, setting or dataset cannot be used. The message names it and the cause."""

    labels: Sequence[Any] = ()  # from `Model.predict`: the answers that came before the error
