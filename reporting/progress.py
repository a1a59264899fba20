"""How long work tells its caller where it is."""

from collections.abc import Callable

Progress = Callable[[str], None]
"""Called with a short phrase, such as "Writing page views: 1,200 of 5,000"."""


def silent(_step: str) -> None:
    """The progress of the Python API, which prints nothing."""
