"""Parses YAML into plain data, guided by a schema so that text stays what was typed."""

import warnings
from pathlib import Path
from typing import Any

from msgspec import Struct
from ruamel.yaml import YAML
from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.error import MarkedYAMLError, YAMLError, YAMLWarning
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from planner.errors import Finding, Where

MAX_BYTES = 2**18
MAX_DEPTH = 32
MAX_VALUES = 50_000

type KeyPath = tuple[str | int, ...]
type Schema = dict[str, Any]

_TAG = "tag:yaml.org,2002:"
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_NESTED = f"The file nests more than {MAX_DEPTH} levels deep."


class Document(Struct, frozen=True):
    file: str
    data: Any
    positions: dict[KeyPath, Where]

    def where(self, *path: str | int) -> Where:
        """The position of a key or list item, or else of the nearest thing around it."""
        while path and path not in self.positions:
            path = path[:-1]
        return self.positions.get(path, Where(self.file))


class _Unusable(Exception):
    def __init__(self, finding: Finding) -> None:
        self.finding = finding


def parse(path: Path, file: str, schema: Schema) -> tuple[Document | None, list[Finding]]:
    """Read the file at `path`, which findings call `file`. There is no document if it is not YAML."""
    yaml = YAML(typ="safe", pure=True)
    yaml.max_depth = MAX_DEPTH
    builder = _Builder(file, yaml)
    try:
        with path.open("rb") as stream:
            source = stream.read(MAX_BYTES + 1)
        if len(source) > MAX_BYTES:
            found = f"The file is larger than {MAX_BYTES // 1024} KiB."
            return None, [Finding(Where(file), "limit", found, "Shorten it.")]
        with warnings.catch_warnings(action="ignore", category=YAMLWarning):
            root = yaml.compose(source)
            data = None if root is None else builder.build(root, (), schema)
    except OSError as error:
        finding = Finding(Where(file), "unreadable", f"{error.strerror}.", "Make the file readable.")
    except MaxDepthExceededError as error:
        finding = Finding(_where(file, error.problem_mark), "limit", _NESTED, "Flatten it.")
    except MarkedYAMLError as error:
        found = ": ".join(filter(None, (error.context, error.problem)))
        remedy = "Indent with spaces, and quote text that starts with * or holds ': '."
        finding = Finding(
            _where(file, error.problem_mark), "yaml", f"This is not valid YAML: {found}.", remedy
        )
    except (YAMLError, AssertionError) as error:  # ruamel.yaml asserts on a %YAML version it does not know.
        found = f"This is not YAML text: {str(error).partition('\n')[0]}."
        finding = Finding(Where(file), "yaml", found, "Save the file as plain YAML in UTF-8.")
    except _Unusable as error:
        finding = error.finding
    else:
        return Document(file, {} if data is None else data, builder.positions), builder.findings
    return None, [finding]


def types_of(schema: Schema) -> list[str]:
    declared = schema.get("type", [])
    return [declared] if isinstance(declared, str) else list(declared)


def _where(file: str, mark: Any) -> Where:
    return Where(file, mark.line + 1, mark.column + 1)


class _Builder:
    def __init__(self, file: str, yaml: YAML) -> None:
        self.file = file
        self.yaml = yaml
        self.positions: dict[KeyPath, Where] = {}
        self.findings: list[Finding] = []
        self.values = 0

    def finding(self, node: Node, rule: str, found: str, remedy: str) -> Finding:
        return Finding(_where(self.file, node.start_mark), rule, found, remedy)

    def count(self, node: Node, depth: int) -> None:
        """Aliases can make a short file deep or huge."""
        self.values += 1
        if depth > MAX_DEPTH:
            raise _Unusable(self.finding(node, "limit", _NESTED, "Remove the alias that contains itself."))
        if self.values > MAX_VALUES:
            found = f"With aliases expanded, the file holds more than {MAX_VALUES:,} values."
            raise _Unusable(self.finding(node, "limit", found, "Use fewer aliases."))

    def build(self, node: Node, path: KeyPath, schema: Schema) -> Any:
        self.count(node, len(path))
        if not str(node.tag).startswith(_TAG):
            found = f"{node.tag} reads as a YAML tag."
            raise _Unusable(self.finding(node, "yaml", found, "Quote text that starts with '!'."))
        if isinstance(node, ScalarNode):
            return self.scalar(node, schema)
        if isinstance(node, SequenceNode):
            items = list(enumerate(node.value))
            self.positions |= {(*path, index): _where(self.file, item.start_mark) for index, item in items}
            return [
                self.build(item, (*path, index), schema.get("items", schema if "anyOf" in schema else {}))
                for index, item in items
            ]
        data = {}
        for name, (key, value) in self.pairs(node, len(path)).items():
            self.positions[*path, name] = _where(self.file, key.start_mark)
            inner = schema.get("properties", {}).get(name, schema.get("additionalProperties") or {})
            data[name] = self.build(value, (*path, name), inner)
        return data

    def pairs(self, node: Node, depth: int) -> dict[str, tuple[Node, Node]]:
        """A mapping's keys and values, with those merged in by `<<` behind its own."""
        if not isinstance(node, MappingNode):
            raise _Unusable(self.finding(node, "yaml", "Only a mapping can be merged.", "Point << at one."))
        own: dict[str, tuple[Node, Node]] = {}
        for key, value in node.value:
            self.count(key, depth)
            if not isinstance(key, ScalarNode):
                raise _Unusable(self.finding(key, "yaml", "This key is not text.", "Quote it."))
            if key.value in own:
                found = f"{key.value!r} is already set on line {own[key.value][0].start_mark.line + 1}."
                self.findings.append(self.finding(key, "duplicate-key", found, "Keep one of the two."))
            else:
                own[key.value] = key, value
        if "<<" in own:
            _, merged = own.pop("<<")
            for source in merged.value if isinstance(merged, SequenceNode) else [merged]:
                self.count(source, depth + 1)
                own = self.pairs(source, depth + 1) | own
        return own

    def scalar(self, node: ScalarNode, schema: Schema) -> Any:
        text: str = node.value
        tag = str(node.tag).removeprefix(_TAG)
        wanted = types_of(schema)
        if tag == "null":
            return None
        if any("\ud800" <= character <= "\udfff" for character in text):
            found = "An escape here names half a character."
            raise _Unusable(self.finding(node, "yaml", found, "Write the character itself."))
        if "string" in wanted:
            return text
        if tag == "bool" or "boolean" in wanted:
            return _BOOLEANS.get(text.lower(), text)
        if tag not in ("int", "float"):
            return text
        try:
            number = self.yaml.constructor.construct_object(node)
        except ValueError, IndexError:
            return text
        # Where text and numbers are both allowed, 1.10 or 007 must not lose their digits unnoticed.
        if "anyOf" in schema and (str(number) != text or (tag == "int" and abs(number) >= 2**63)):
            found = f"{text} would not be stored as typed."
            remedy = f"Quote it if it is text: '{text}'. Write a number in its plain form: 1.1, not 1.10."
            self.findings.append(self.finding(node, "ambiguous", found, remedy))
        return number
