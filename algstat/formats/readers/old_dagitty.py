"""Dagitty before version 2.3: a line for each vertex, then a line for each parent."""

import re
from typing import Any
from urllib.parse import unquote

from algstat.formats.readers.reading import Draft, Grammar, fault, require_declared
from algstat.graphs.graph import Graph

STATUS = r"[\dEOAU,]+"

_GRAMMAR = Grammar(
    "old dagitty",
    r"""
start: line? (_BREAK line?)*
line: WORD+
WORD: /[^\s@]\S*/
_BREAK: "\n"
%ignore /[^\S\n]+|@\S*/
""",
)
_MARKS = {"E": "exposure", "O": "outcome", "U": "latent"}


def read_old_dagitty(text: str) -> Graph:
    draft, among_edges = Draft(), False
    lines: list[Any] = _GRAMMAR.parse(text).children
    for line in lines:
        name, *rest = (word.update(value=unquote(word)) for word in line.children)
        among_edges = among_edges or name in draft.vertices
        if among_edges:
            require_declared([name, *rest], draft.vertices)
            draft.join([name], "->", rest, name)
        elif rest and not re.fullmatch(STATUS, " ".join(rest)):
            raise fault(f"expected a status (1, E, O, A or U) after the new name {name}", rest[0])
        else:
            draft.vertices.add(name)
            for letter in _MARKS.keys() & set("".join(rest)):
                draft.marks[_MARKS[letter]].add(name)
    # This form writes a bidirected edge as two opposite arrows.
    arrows = set(draft.directed)
    draft.bidirected = [edge for edge in draft.directed if edge[::-1] in arrows]
    draft.directed = [edge for edge in draft.directed if edge[::-1] not in arrows]
    return draft.graph()
