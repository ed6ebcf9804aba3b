"""A YAML document in which every value knows its line, and every scalar is plain text.

Left to itself YAML reads `no` as false and `010` as 8, and lets a repeated key win silently.
"""

import difflib
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

import yaml

from cardtable.errors import quoted

MAX_DEPTH = 16
_LOADER = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
# Word processors and web pages put these where a plain space was typed.
_ODD_SPACES = str.maketrans(dict.fromkeys("\u00a0\u2007\u202f", " "))


class PositionError(Exception):
    """A mistake in a position, or an expectation that was not met. It reads "file:line: what"."""


class Place(NamedTuple):
    file: str
    line: int

    def error(self, message: str) -> PositionError:
        return PositionError(f"{self.file}:{self.line}: {message}")


class Node(NamedTuple):
    place: Place
    value: "str | list[Node] | dict[str, tuple[Node, Node]]"

    def error(self, message: str) -> PositionError:
        return self.place.error(message)

    def text(self) -> str:
        if not isinstance(self.value, str):
            raise self.error('expected a single value; put quotes round any text that has ": "')
        return self.value.strip()

    def number(self, lowest: int, highest: int) -> int:
        text = self.text()
        if not re.fullmatch(r"[-+]?[0-9]{1,10}", text) or not lowest <= int(text) <= highest:
            raise self.error(f"expected a number from {lowest} to {highest}, not {quoted(text)}")
        return int(text)

    def items(self) -> list["Node"]:
        if self.value == "":
            return []
        if not isinstance(self.value, list):
            raise self.error("expected a list, such as [a, b]")
        return self.value

    def pairs(self) -> list[tuple["Node", "Node"]]:
        if self.value == "":
            return []
        if not isinstance(self.value, dict):
            raise self.error('expected "name: value" pairs')
        return list(self.value.values())

    def fields(self, known: Collection[str]) -> dict[str, "Node"]:
        """The pairs, under the known spelling of each name."""
        spellings = {_plain(name): name for name in known}
        found = {}
        for key, value in self.pairs():
            name = spellings.get(_plain(key.text()))
            if name is None:
                raise key.error(f"unknown field {quoted(key.text())}{hint(key.text(), known)}")
            if name in found:
                raise key.error(f"{name} is given twice")
            found[name] = value
        return found


def hint(word: str, choices: Collection[str], otherwise: str = "") -> str:
    if close := difflib.get_close_matches(word, choices, n=1):
        return f"; did you mean {close[0]}?"
    return otherwise or f"; choose from {', '.join(choices)}"


def read_yaml(text: str, file: str) -> Node:
    try:
        events = yaml.parse(text.translate(_ODD_SPACES), _LOADER)
        documents = [
            _node(next(events), events, file, 0)
            for event in events
            if isinstance(event, yaml.DocumentStartEvent)
        ]
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        problem = f"this is not valid YAML: {error.problem}"
        if "\t" in "".join(text.split("\n")[line - 1 : line]):
            problem += " (use spaces, not tabs)"
        elif error.context_mark and error.context_mark.line + 1 != line:
            problem += f" ({error.context} from line {error.context_mark.line + 1})"
        raise Place(file, line).error(problem) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, text.find(chr(error.character))) + 1
        raise Place(file, line).error(f"stray control character {error.character:#04x}") from None
    documents = [document for document in documents if document.value != ""]
    if len(documents) > 1:
        raise documents[1].error("a file holds one position, and a second starts here")
    if not documents:
        raise Place(file, 1).error("the file is empty")
    return documents[0]


def _node(event: yaml.Event, events: Iterator[yaml.Event], file: str, depth: int) -> Node:
    place = Place(file, event.start_mark.line + 1 if event.start_mark else 1)
    if isinstance(event, yaml.ScalarEvent):
        return Node(place, event.value)
    if isinstance(event, yaml.AliasEvent):
        raise place.error("a position cannot use aliases: write the value out")
    if depth == MAX_DEPTH:
        raise place.error(f"this is nested over {MAX_DEPTH} deep")
    children = []
    while not isinstance(child := next(events), yaml.CollectionEndEvent):
        children.append(_node(child, events, file, depth + 1))
    if isinstance(event, yaml.SequenceStartEvent):
        return Node(place, children)
    pairs = {}
    for key, value in zip(children[::2], children[1::2], strict=True):
        if key.text() in pairs:
            raise key.error(f"{quoted(key.text())} is given twice")
        pairs[key.text()] = (key, value)
    return Node(place, pairs)


def _plain(name: str) -> str:
    return re.sub(r"[-_ ]", "", name.lower())
