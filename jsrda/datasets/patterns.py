"""Path patterns, such as `{view}/[{label}/]{take}`, that say what each part of a clip's path means."""

import re

from jsrda.errors import InputError

FIELDS = ("label", "view", "take", "actor")
MAX_LENGTH = 200
MAX_WILDCARDS = 4  # matching takes time exponential in their number

_TOKEN = re.compile(r"\{[^{}]*\}|\*\*/|\*+|.", re.DOTALL)
_WILDCARDS = {"**/": "(?:[^/]+/)*", "?": "[^/]", "[": "(?:", "]": ")?"}


class PathPattern:
    """`{field}` and `*` match within one folder or file name, `**/` any folders, and `[...]` is optional."""

    def __init__(self, text: str) -> None:
        self.text = text
        tokens = _TOKEN.findall(text.strip().replace("\\", "/").removeprefix("./").strip("/"))
        if len(text) > MAX_LENGTH or sum(token[0] == "*" for token in tokens) > MAX_WILDCARDS:
            raise InputError(f"a pattern may have {MAX_LENGTH} characters and {MAX_WILDCARDS} wildcards at most")
        self.has_wildcards = any(token[0] in "*?" for token in tokens)
        self.fields: list[str] = []  # in order of first appearance
        expression = "".join(self._translate(token) for token in tokens)
        if not self.fields:
            raise InputError(f"pattern '{text}' names no field; an example is {{label}}/{{take}}/{{view}}")
        try:
            self._shortest = re.compile(expression, re.IGNORECASE)
            self._longest = re.compile(expression.replace("[^/]+?", "[^/]+"), re.IGNORECASE)
        except re.error:
            raise InputError(f"pattern '{text}' has a square bracket without its partner") from None

    def _translate(self, token: str) -> str:
        if token in _WILDCARDS:
            return _WILDCARDS[token]
        if token[0] == "*":
            return "[^/]*"
        if token[0] not in "{}":
            return re.escape(token)
        field = token.strip("{} ").lower()
        if field not in FIELDS:
            known = ", ".join(f"{{{name}}}" for name in FIELDS)
            raise InputError(f"pattern '{self.text}': '{token}' is not one of {known}")
        if field in self.fields:
            return f"(?P={field})"
        self.fields.append(field)
        return f"(?P<{field}>[^/]+?)"

    def match(self, path: str) -> dict[str, str | None] | None:
        """The fields of a relative POSIX path, earlier ones as short as possible; None if it does not fit."""
        found = self._shortest.fullmatch(path)
        return found.groupdict() if found else None

    def is_ambiguous(self, path: str) -> bool:
        """Whether the path splits in several ways, as `sit_down_1` does under `{label}_{take}`."""
        found = self._longest.fullmatch(path)
        return found is not None and found.groupdict() != self.match(path)
