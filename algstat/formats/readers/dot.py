"""DOT, and dagitty's dialect of it.

Graphviz's own parser knows no `<->` and tells its faults only to the terminal, so one grammar
reads both.
"""

import re
from typing import Any

from lark import Token, Tree

from algstat.formats.readers.reading import Draft, Grammar, circle_mark, fault
from algstat.graphs.graph import Graph
from algstat.graphs.text import MARKS

_RULES = r"""
body: (_statement | ";" | SEPARATORS)*
_statement: chain | defaults | option
chain: _end (EDGE _end)* attributes
_end: nodes | subgraph
node: name (":" name)*
subgraph: (_SUBGRAPH name?)? "{" body "}"
defaults: SCOPE _bracket+
option: name "=" name
attributes: _bracket*
_bracket: "[" (attribute | "," | ";")* "]"
attribute: name ("=" name)?
name: WORD | QUOTED ("+" QUOTED)* | HTML

_HEAD: /(strict\s+)?(digraph|graph|dag|mag|pdag|pag)\b/i
_SUBGRAPH.2: /subgraph(?![\w.])/i
EDGE.2: /<->|<-@|@->|@-@|@--|--@|->|<-|--/
WORD: /(-(?=[\d.]))?([\w.]|[^\s\x00-\x7f])+/
QUOTED: /"(\\.|[^"\\])*+"/s
HTML: /<(?!-)([^<>]|<[^<>]*+>)*+>/
%ignore /\s+|\/\/[^\n]*|#[^\n]*|\/\*.*?\*\//s
"""
_HEADED = 'start: _HEAD name? "{" body "}" ";"?\n'

# A comma lists the ends of one edge in DOT, and parts two statements in dagitty.
_DOT = Grammar(
    "DOT",
    _HEADED
    + _RULES.replace(" | SEPARATORS", "")
    + r"""
nodes: node ("," node)*
SCOPE.2: /(graph|node|edge)(?=\s*\[)/i
""",
)
_DIALECT = (
    _RULES.replace("SEPARATORS", '","')
    + r"""
nodes: node
SCOPE.2: /(graph|node)(?=\s*\[)/
"""
)
_DAGITTY = Grammar("dagitty", _HEADED + _DIALECT)
_BARE_DAGITTY = Grammar("dagitty", "start: body\n" + _DIALECT)

_DOT_MARKS = {mark: mark for mark in MARKS} | {"unobserved": "latent", "hidden": "latent"}
_DAGITTY_MARKS = _DOT_MARKS | {
    "l": "latent",
    "u": "latent",
    "s": "selected",
    "source": "exposure",
    "e": "exposure",
    "target": "outcome",
    "o": "outcome",
}
_YES, _NO = ("true", "yes", "1"), ("false", "no", "0")
_SIGNS = {(False, True): "->", (True, False): "<-", (True, True): "<->", (False, False): "--"}

Attributes = dict[str, str]


def read_dot(text: str) -> Graph:
    return _Reader(drawn=True).read(_DOT.parse(text))


def read_dagitty(text: str) -> Graph:
    return _Reader(drawn=False).read(_DAGITTY.parse(text))


def read_bare_dagitty(text: str) -> Graph:
    """Dagitty's statements with no `dag { }` around them."""
    return _Reader(drawn=False).read(_BARE_DAGITTY.parse(text))


class _Reader:
    """If `drawn`, an edge means what Graphviz would draw, after its attributes."""

    def __init__(self, drawn: bool) -> None:
        self.drawn = drawn
        self.draft = Draft()
        self.nodes: dict[str, Attributes] = {}

    def read(self, tree: Any) -> Graph:
        self._body(tree.children[-1], {"node": {}, "edge": {}, "graph": {}})
        hubs: dict[str, set[str]] = {}
        for name, attributes in self.nodes.items():
            if attributes.get("hyperedge") in _YES:
                hubs[name] = set()
                continue
            self.draft.vertices.add(name)
            for mark in _marks(attributes, _DOT_MARKS if self.drawn else _DAGITTY_MARKS):
                self.draft.marks[mark].add(name)
        for tail, head in self.draft.directed:
            if tail in hubs:
                hubs[tail].add(head)
        self.draft.directed = [edge for edge in self.draft.directed if edge[0] not in hubs]
        self.draft.bidirected += [tuple(members) for members in hubs.values()]
        return self.draft.graph()

    def _body(self, body: Any, defaults: dict[str, Attributes]) -> set[str]:
        """Read the statements between two braces, and return the vertices that they name."""
        named: set[str] = set()
        for statement in body.children:
            if statement.data == "defaults":
                scope, *attributes = statement.children
                kind = scope.lower()
                defaults = defaults | {kind: defaults[kind] | _attributes(attributes)}
            elif statement.data == "chain":
                named.update(*self._chain(statement.children, defaults))
        return named

    def _chain(self, parts: list[Any], defaults: dict[str, Attributes]) -> list[set[str]]:
        ends = [self._end(end, defaults) for end in parts[:-1:2]]
        attributes = _attributes(parts[-1].children)
        if len(ends) == 1 and parts[0].data == "nodes":
            for name in ends[0]:
                self.nodes[name] |= attributes
        attributes = defaults["edge"] | attributes
        for left, edge, right in zip(ends, parts[1:-1:2], ends[1:], strict=False):
            if "@" in edge:
                raise circle_mark(edge)
            if not self.drawn:
                self.draft.join(sorted(left), edge, sorted(right), edge)
            elif "invis" not in attributes.get("style", ""):
                self.draft.join(sorted(left), _as_drawn(edge, attributes), sorted(right), edge)
        return ends

    def _end(self, end: Any, defaults: dict[str, Attributes]) -> set[str]:
        if end.data == "subgraph":
            return self._body(end.children[-1], defaults)
        names = set()
        for node in end.children:
            if not (name := _text(node.children[0])):
                raise fault("a name cannot be empty", node.children[0].children[0])
            self.nodes.setdefault(name, dict(defaults["node"]))
            names.add(name)
        return names


def _as_drawn(edge: Token, attributes: Attributes) -> str:
    direction = attributes.get("dir")
    if direction is None and edge in ("<-", "<->"):
        return edge
    direction = direction or ("forward" if edge == "->" else "none")
    tail = attributes.get("arrowtail") if direction in ("back", "both") else "none"
    head = attributes.get("arrowhead") if direction in ("forward", "both") else "none"
    if "odot" in (tail, head):
        raise circle_mark(edge.update(value=f"{edge} with the arrow odot"))
    return _SIGNS[tail != "none", head != "none"]


def _marks(attributes: Attributes, names: dict[str, str]) -> list[str]:
    marks = [names[k] for k, v in attributes.items() if k in names and v in _YES]
    return [*marks, "latent"] if attributes.get("observed") in _NO else marks


def _attributes(attributes: list[Tree]) -> Attributes:
    """Keys and values in lower case; a key that stands alone is true."""
    pairs = ([*map(_text, attribute.children), "true"] for attribute in attributes)
    return {key.lower(): value.lower() for key, value, *_ in pairs}


def _text(name: Any) -> str:
    first = name.children[0]
    if first.type == "QUOTED":
        return "".join(_unquote(piece[1:-1]) for piece in name.children)
    return first[1:-1] if first.type == "HTML" else str(first)


def _unquote(text: str) -> str:
    """Backslashes are plain text, except before a quote or the end of a line or of the name."""

    def resolve(match: re.Match[str]) -> str:
        slashes, follower = match.groups()
        continued = follower == "\n" and len(slashes) % 2
        return slashes[: len(slashes) // 2] + ("" if continued else follower)

    return re.sub(r'(?<!\\)(\\++)(["\n]|\Z)', resolve, text)
