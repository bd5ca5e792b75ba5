"""The Bayesian network interchange format: structure and numbers of states."""

from typing import Any

from lark import Token

from algstat.formats.readers.bnlearn import from_families
from algstat.formats.readers.reading import Draft, Grammar, fault
from algstat.graphs.graph import Graph

# A table of probabilities is one token, so megabytes of numbers cost next to nothing.
_GRAMMAR = Grammar(
    "BIF",
    r"""
start: ("network"i _TITLE? _BLOCK)? (variable | family)*
variable: "variable"i _name "{" _PROPERTY* "type"i "discrete"i _states _PROPERTY* "}"
_states: "[" COUNT "]" "{" (STATE | ",")* "}" ";"?
family: "probability"i "(" _name (_name | "," | "|")* ")" _BLOCK
_name: NAME | QUOTED

_TITLE: /[^\s{][^{]*/
_BLOCK: /\{([^{}"]++|"[^"]*+")*+\}/
_PROPERTY: /property\b([^;"]++|"[^"]*+")*+;/i
COUNT: /[0-9]{1,9}/
NAME: /(?!\/[\/*])[^\s,;|{}()"]+/
STATE: /"[^"]*"|(?!\/[\/*])[^\s,{}"]+/
QUOTED: /"[^"\n]+"/
%ignore /\s+|\/\/[^\n]*|\/\*.*?\*\//s
""",
)


def read_bif(text: str) -> Graph:
    tree: Any = _GRAMMAR.parse(text)
    draft, families, variables = Draft(), [], []
    for block in tree.children:
        tokens = list(map(_unquoted, block.children))
        if block.data == "family":
            families.append(tokens)
            continue
        name, count, *states = tokens
        if name in draft.vertices:
            raise fault(f"the variable {name} is declared twice", name)
        if len(states) < int(count):  # there are more where unquoted states hold spaces
            raise fault(f"{name} should have {count} states, but lists {len(states)}", count)
        variables.append(name)
        draft.vertices.add(name)
        draft.states[str(name)] = int(count)
    described = {child for child, *_ in families}
    for name in variables:
        if name not in described:
            raise fault(f"{name} has no probability block, so its parents are unknown", name)
    return from_families(families, draft)


def _unquoted(token: Token) -> Token:
    return token.update("NAME", token.strip('"'))
