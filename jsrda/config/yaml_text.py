"""YAML as people type it → dicts, lists and text. The config's schema gives each value its type."""

from itertools import count
from pathlib import Path
from typing import Any

import yaml

from jsrda.errors import InputError

MAX_BYTES = 256 * 1024
MAX_DEPTH = 16
MAX_VALUES = 50_000  # with aliases written out


class _TextLoader(yaml.SafeLoader):
    """Leaves scalars as text: YAML would turn a class `no` into False, and a view `010` into 8."""

    yaml_implicit_resolvers = {  # noqa: RUF012 (PyYAML's own class attribute)
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    yaml_constructors = {  # noqa: RUF012
        tag: constructor
        for tag, constructor in yaml.SafeLoader.yaml_constructors.items()
        if tag is None or tag.endswith((":null", ":str", ":seq", ":map"))
    }

    def __init__(self, text: str | bytes) -> None:
        super().__init__(text)  # decodes it all
        self.buffer: str = self.buffer.replace("\xa0", " ")  # text pasted from a web page has no-break spaces

    def scan_to_next_token(self) -> None:
        """YAML allows a tab after a line's content, but PyYAML does not."""
        super().scan_to_next_token()
        while self.peek() == "\t":
            blanks = next(index for index in count() if self.peek(index) not in " \t")
            if self.peek(blanks) not in "#\r\n\0":
                break
            self.forward(blanks)
            super().scan_to_next_token()

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value if isinstance(node, yaml.MappingNode) else ():
            name = tidy_key(key.value)
            if name in seen:
                raise yaml.MarkedYAMLError(problem=f"the key '{name}' is given twice", problem_mark=key.start_mark)
            seen.add(name)
        return {tidy_key(key): value for key, value in super().construct_mapping(node, deep).items()}

    def construct_scalar(self, node: yaml.ScalarNode | yaml.MappingNode) -> str:
        return str(super().construct_scalar(node)).strip()


def tidy_key(key: object) -> str:
    return str(key).strip().lower().replace("-", "_").replace(" ", "_")


def read_yaml(path: Path) -> Any:
    with path.open("rb") as file:
        return parse_yaml(file.read(MAX_BYTES + 1), str(path))


def parse_yaml(text: str | bytes, origin: str) -> Any:
    if len(text) > MAX_BYTES:
        raise InputError(f"{origin}: larger than the limit of {MAX_BYTES // 1024} kB")
    try:
        _check_size(text)
        return yaml.load(text, _TextLoader)
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise InputError(f"{origin}: {line}{error.problem}") from None
    except yaml.reader.ReaderError as error:
        raise InputError(f"{origin}: not UTF-8 text: {error.reason} at byte {error.position}") from None


def _check_size(text: str | bytes) -> None:
    """Measure the document from its events, before anything recurses into it or expands an alias."""
    total = 0
    anchored: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    for event in yaml.parse(text, _TextLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, total))
            anchored[event.anchor] = MAX_VALUES  # an alias inside its own anchor has no end
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            anchored[anchor] = total - before
        total += anchored.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if len(opened) > MAX_DEPTH or total > MAX_VALUES:
            problem = f"past the limit of {MAX_DEPTH} levels of nesting or {MAX_VALUES:,} values"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)  # type: ignore[arg-type]
