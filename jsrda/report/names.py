"""The names of the files in figures/ and tables/. They hold only a-z, 0-9, - and _, which LaTeX and shells accept."""

import re
import unicodedata
from collections.abc import Iterable

_LONGEST_SLUG = 48


def slug(text: str) -> str:
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    return re.sub("[^a-z0-9]+", "-", plain)[:_LONGEST_SLUG].strip("-") or "unnamed"


def distinct_slugs(texts: Iterable[str]) -> dict[str, str]:
    """Texts that would share a slug are numbered from the second on."""
    slugs: dict[str, str] = {}
    for text in dict.fromkeys(texts):
        name, number = slug(text), 1
        while name in slugs.values():
            number += 1
            name = f"{slug(text)}-{number}"
        slugs[text] = name
    return slugs
