"""Small phrases that every output shares."""

import unicodedata
from collections.abc import Sequence

HAS_TAG = "yes"


def counted(count: int, one: str, many: str | None = None) -> str:
    """ "1 page", "1,204 pages"."""
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def percent(share: float) -> str:
    """A whole percentage that never shows a false 0 or 100."""
    if 0 < share < 0.01:
        return "under 1%"
    return f"{min(share, 0.99) if share < 1 else share:.0%}"


def listed(items: list[str], conjunction: str = "and") -> str:
    """ "a, b and c"."""
    return f" {conjunction} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def printable(text: str) -> str:
    """The text with control characters, which a terminal would obey, made visible."""
    return "".join(ascii(letter)[1:-1] if unicodedata.category(letter) in ("Cc", "Cs") else letter for letter in text)


def sentences(*parts: str) -> str:
    """Those that are not empty, one after another."""
    return " ".join(filter(None, parts))


def shortened(text: str, most: int) -> str:
    """On one line."""
    text = " ".join(text.split())
    return text if len(text) <= most else f"{text[: most - 1]}…"


def first_few(names: Sequence[str], most: int = 3, conjunction: str = "and") -> str:
    """ "a, b and c", or "a, b, c and 2 more"."""
    return listed([*names[:most], *[f"{len(names) - most:,} more"] * (len(names) > most)], conjunction)


def tag_attribute(field: str, tag: str) -> str:
    """A page has one value of each attribute, so each of a field's tags is an attribute of its own."""
    return f"{field}: {tag}"


def as_field_and_value(key: str, value: str) -> tuple[str, str]:
    """A slice as people would say it: a tag is the value of its field."""
    field, _, tag = key.partition(": ")
    return (field, tag) if tag and value == HAS_TAG else (key, value)
