"""The text of graphs and of independence statements."""

import json
from dataclasses import dataclass, field
from functools import cache
from itertools import product
from typing import TYPE_CHECKING, Any

from algstat.errors import ParseError, TooLargeError
from algstat.graphs.names import BARE_NAME, quote

if TYPE_CHECKING:
    from lark import Lark, Token

MARKS = ("latent", "selected", "fixed", "exposure", "outcome")
MAX_TEXT_LENGTH = 20_000_000
MAX_EDGES = 5_000_000

_GRAMMAR = rf"""
graph: _item? ((_COMMA | _BREAK) _item?)*
_item: chain | hyperedge
chain: node ((ARROW | BOTH) node)*
node: (_name | _braced) marks?
marks: "[" NAME (_COMMA? NAME)* "]"
hyperedge: BOTH "(" (_name | _COMMA | _BREAK)* ")"

statement: side _INDEPENDENT side ("|" side?)?
side: _name (_COMMA _name)* | _braced

_braced: "{{" (_name | _COMMA | _BREAK)* "}}"
_name: NAME | QUOTED

NAME: /{BARE_NAME}/
QUOTED: /"(?:[^"\\\n]|\\.)*"/
BOTH: "<->"
ARROW: /->|<-(?!>)|--/
_INDEPENDENT: "_||_" | "⊥" | "⫫"
_COMMA: ","
_BREAK: /[;\n]/
%ignore /[^\S\n]+/
%ignore /#[^\n]*/
"""

_EXPECTED = {
    "NAME": "a name",
    "ARROW": "an edge (->, <-, <->, --)",
    "_INDEPENDENT": "_||_",
    "_COMMA": "a comma",
    "VBAR": "|",
    "LPAR": "(",
    "RPAR": ")",
    "RBRACE": "}",
    "RSQB": "]",
}


@dataclass
class GraphParts:
    """What a text declares."""

    vertices: set[str] = field(default_factory=set)
    directed: list[tuple[str, ...]] = field(default_factory=list)
    bidirected: list[tuple[str, ...]] = field(default_factory=list)
    undirected: list[tuple[str, ...]] = field(default_factory=list)
    marks: dict[str, set[str]] = field(default_factory=lambda: {mark: set() for mark in MARKS})


def parse_graph(text: str) -> GraphParts:
    """The vertices, edges and marks in the text of a graph."""
    parts = GraphParts()
    for item in _parse(text, "graph"):
        if item.data == "hyperedge":
            sign, *tokens = item.children
            members = tuple(map(_name, tokens))
            if len(set(members)) < max(2, len(members)):
                raise _error("a hyper-edge lists two or more vertices, each once", sign)
            parts.bidirected.append(members)
        else:
            nodes = [_declare(parts, node.children) for node in item.children[::2]]
            for left, sign, right in zip(nodes, item.children[1::2], nodes[1:], strict=False):
                _join(parts, left, sign, right)
    return parts


def parse_statement(text: str) -> list[list[str]]:
    """The two or three lists of names in `a, b _||_ c | d`."""
    return [[_name(token) for token in side.children] for side in _parse(text, "statement")]


def _declare(parts: GraphParts, children: list[Any]) -> list[str]:
    names = [_name(child) for child in children if not hasattr(child, "children")]
    parts.vertices.update(names)
    for mark in children[-1].children if len(children) > len(names) else ():
        if mark not in MARKS:
            raise _error(f"unknown mark {mark}; the marks are {', '.join(MARKS)}", mark)
        parts.marks[mark].update(names)
    return names


def _join(parts: GraphParts, left: list[str], sign: "Token", right: list[str]) -> None:
    if not (left and right):
        raise _error("an edge needs a vertex at each end", sign)
    if loops := set(left).intersection(right):
        raise _error(f"an edge cannot join {quote(min(loops))} to itself", sign)
    edges = {"<->": parts.bidirected, "--": parts.undirected}.get(sign, parts.directed)
    if len(edges) + len(left) * len(right) > MAX_EDGES:
        raise TooLargeError(f"line {sign.line}: a graph has at most {MAX_EDGES:,} edges")
    edges.extend(product(right, left) if sign == "<-" else product(left, right))


def _name(token: "Token") -> str:
    if token.type == "NAME":
        return str(token)
    try:
        name = json.loads(token, strict=False)
    except json.JSONDecodeError:
        raise _error(r"inside quotes, write a backslash as \\", token) from None
    if not name:
        raise _error("a name cannot be empty", token)
    return name


def _error(reason: str, token: "Token") -> ParseError:
    return ParseError(reason, token.line, token.column)


@cache
def _parser() -> "Lark":
    from lark import Lark

    return Lark(_GRAMMAR, parser="lalr", lexer="basic", start=["graph", "statement"])


def _parse(text: str, start: str) -> list[Any]:
    from lark import UnexpectedCharacters, UnexpectedToken

    if len(text) > MAX_TEXT_LENGTH:
        raise TooLargeError(f"the text of a {start} has at most {MAX_TEXT_LENGTH:,} characters")
    try:
        return _parser().parse(text, start=start).children
    except UnexpectedCharacters as error:
        advice = (
            "the quotes are not closed"
            if error.char == '"'
            else "edges are ->, <-, <-> and --, and a name with other signs goes in double quotes"
        )
        raise ParseError(f"unexpected {error.char!r}: {advice}", error.line, error.column) from None
    except UnexpectedToken as error:
        token, allowed = error.token, error.accepts or error.expected
        wanted = " or ".join(words for kind, words in _EXPECTED.items() if kind in allowed)
        if token.type == "$END":
            line, column = token.end_line or 1, token.end_column or 1
            raise ParseError(f"expected {wanted}, but the text ends", line, column) from None
        raise _error(f"expected {wanted}, found {token[:40]!r}", token) from None
