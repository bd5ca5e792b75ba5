"""The text that Tetrad and causal-learn write for a graph."""

from typing import Any

from algstat.formats.readers.reading import Draft, Grammar, circle_mark, require_declared
from algstat.graphs.graph import Graph

# Reports come before the graph; scores and lists of triples come after it, under headings.
_GRAMMAR = Grammar(
    "Tetrad",
    r"""
start: _NODES nodes _EDGES edge* _APPENDIX?
nodes: (NAME | ";" | ",")*
edge: _NUMBER? END EDGE END _REMARKS?

_NODES: /(.*\n)*?[ \t]*Graph Nodes:/i
_EDGES.2: /Graph Edges:/i
_APPENDIX.2: /(?![^\n]*\s[<o-]-[>o-]\s)[A-Za-z][^\n:]*:(?![\s\S]*\nGraph Nodes:)[\s\S]*/
_NUMBER.2: /\d+\.(?=\s)/
_REMARKS.3: /(?<=\S)[ \t]+(dd|nl|pd|pl|\[).*/
NAME: /[^\s;,]+/
END: /\S+/
EDGE: /[<o-]-[>o-]/
%ignore /\s+/
""",
)
_SIGNS = {"-->": "->", "<--": "<-", "<->": "<->", "---": "--"}


def read_tetrad(text: str) -> Graph:
    draft = Draft()
    tree: Any = _GRAMMAR.parse(text)
    nodes, *edges = tree.children
    for name in nodes.children:
        if len(name) > 2 and name.startswith("(") and name.endswith(")"):
            name = name[1:-1]
            draft.marks["latent"].add(name)
        draft.vertices.add(name)
    for edge in edges:
        left, sign, right = edge.children
        if sign not in _SIGNS:
            raise circle_mark(sign)
        require_declared([left, right], draft.vertices)
        draft.join([left], _SIGNS[sign], [right], sign)
    return draft.graph()
