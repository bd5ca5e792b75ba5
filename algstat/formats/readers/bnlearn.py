"""The model strings of bnlearn, such as `[a][b][c|a:b]`."""

from typing import Any

from algstat.formats.readers.reading import Draft, Grammar, fault, require_declared
from algstat.graphs.graph import Graph

_GRAMMAR = Grammar(
    "bnlearn",
    r"""
start: family+
family: "[" NAME ("|" NAME (":" NAME)*)? "]"
NAME: /[^\s\[\]|:]+([ \t]+[^\s\[\]|:]+)*/
%ignore /\s+|(?<![^\s\]])#[^\n]*/
""",
)


def read_bnlearn(text: str) -> Graph:
    tree: Any = _GRAMMAR.parse(text)
    families = [family.children for family in tree.children]
    if len(families) == 1 and "," in (name := families[0][0]):
        # A list as Python or JSON has it would pass for the name of one vertex.
        raise fault("this is a list, but a graph is needed here, with edges as a -> b", name)
    return from_families(families, Draft(vertices={child for child, *_ in families}))


def from_families(families: list[list[Any]], draft: Draft) -> Graph:
    """The DAG in which each family lists a vertex of `draft` and then its parents."""
    seen = set()
    for child, *parents in families:
        if child in seen:
            raise fault(f"the parents of {child} are given twice", child)
        seen.add(child)
        require_declared([child, *parents], draft.vertices)
        draft.join(parents, "->", [child], child)
    return draft.graph()
