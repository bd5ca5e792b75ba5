"""The model syntax of lavaan (Rosseel 2012, lavaan: an R package for structural equations)."""

import warnings
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import Any

from lark import Token

from algstat.errors import TooLargeError
from algstat.formats.readers.reading import Draft, Grammar, fault
from algstat.graphs.graph import Graph
from algstat.graphs.names import listing
from algstat.graphs.text import MAX_EDGES

_GRAMMAR = Grammar(
    "lavaan",
    r"""
start: (formula | BLOCK | ";")*
formula: sum OPERATOR sum
sum: "+"? term ("+"+ term | MINUS term)*
term: _factor ((TIMES | OTHER) _factor)*
_factor: MINUS? (NAME | NUMBER | STRING | call)
call: FUNCTION? "(" (_argument ("," _argument)*)? ")"
_argument: (NAME "=")? sum

OPERATOR: /=[ \t]*~|<~|~\*~|~[ \t]*~|~|:=|[=<>]=|<|>|\|/
BLOCK.3: /(group|level|block|class)[ \t]*:[ \t]*[\w.]+(?=[ \t]*([\n#!;]|\Z))/i
FUNCTION.2: /[^\W\d][\w.]*(?=\()/
NAME: /(?!\.?\d)[\w.]+(:[\w.]+)*/
NUMBER: /(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?L?/
STRING: /"[^"\n]*"|'[^'\n]*'/
MINUS: "-"
TIMES: "*"
OTHER: /[?\/^]|\*\*/
%ignore /\s+|[#!][^\n]*/
""",
)
_SIGNS = {"=~": "->", "~": "<-", "<~": "<-", "~~": "<->"}
_ON_PARAMETERS = (":=", "==", "<", ">", "<=", ">=")


def read_lavaan(text: str) -> Graph:
    """`f =~ x` is f -> x with f latent, `y ~ x` is x -> y, and `x ~~ y` is x <-> y."""
    draft = Draft()
    roles: dict[str, set[str]] = defaultdict(set)  # "~x" is the right of a ~, and "x~" its left
    stated: set[frozenset[str]] = set()
    for left, operator, right, absent in _relations(text):
        draft.vertices.add(left)
        if operator in ("=~", "<~"):
            draft.marks["latent"].add(left)
        if right is None:  # an intercept, a threshold, or a factor with no indicator
            roles["x~~"].add(left)
            continue
        draft.vertices.add(right)
        roles[f"x{operator}"].add(left)
        roles[f"{operator}x"].add(right)
        if operator == "~~":
            stated.add(frozenset((left, right)))
        if not absent and (operator != "~~" or left != right):
            draft.join([left], _SIGNS[operator], [right], right)
    _add_default_covariances(draft, roles, stated)
    return draft.graph()


def _add_default_covariances(
    draft: Draft, roles: dict[str, set[str]], stated: set[frozenset[str]]
) -> None:
    """The covariances that `sem()` and `cfa()` free by themselves.

    Those between the residuals of observed outcomes are left out, as `lavaan()` leaves them.
    """
    latent = draft.marks["latent"]
    predictors, explained = roles["~x"] | roles["<~x"], roles["x~"] | roles["=~x"]
    factors = latent - explained - roles["x<~"]
    covariates = predictors - explained - latent - roles["x~~"] - roles["~~x"]
    outcomes = roles["x~"] - predictors - roles["=~x"]
    withheld: set[str] = set()
    for group in (factors, covariates, outcomes):
        if len(group) ** 2 > 2 * MAX_EDGES:
            raise TooLargeError(f"a graph has at most {MAX_EDGES:,} edges")
        for pair in combinations(map(str, group), 2):
            if frozenset(pair) in stated:
                continue
            if group is outcomes and latent.isdisjoint(pair):
                withheld.update(pair)
            else:
                draft.bidirected.append(pair)
    if withheld:
        warnings.warn(
            f"lavaan's sem() would let the residuals of {listing(withheld, 12)} covary, but this "
            "graph does not; write `a ~~ b` for such an edge, or `a ~~ 0*b` for none",
            stacklevel=4,
        )


def _relations(text: str) -> Iterator[tuple[Token, str, Token | None, bool]]:
    """Each variable, operator and other variable, and whether the parameter is fixed at 0."""
    statements: list[Any] = _GRAMMAR.parse(text).children
    for statement in statements:
        if isinstance(statement, Token):
            raise fault(f"`{statement}` begins one of several models; give each a file", statement)
        lefts, sign, rights = statement.children
        operator = "".join(sign.split())
        if operator in _ON_PARAMETERS:
            continue
        for left, _ in _terms(lefts, sign):
            if left.type != "NAME":
                raise fault(f"expected a variable before {operator}, found {left}", left)
            for right, absent in _terms(rights, sign):
                is_edge = right.type == "NAME" and operator in _SIGNS
                yield left, operator, right if is_edge else None, absent


def _terms(side: Any, sign: Token) -> Iterator[tuple[Token, bool]]:
    for term in side.children:
        if isinstance(term, Token):
            raise fault("terms are joined by +", term)
        *modifiers, last = term.children
        if not isinstance(last, Token) or (last.type != "NAME" and last not in ("0", "1")):
            raise fault(f"each term beside {sign} should end in a variable", sign)
        match modifiers:
            case [Token(type="NUMBER") as value, "*"]:
                yield last, float(value.rstrip("L")) == 0
            case _:
                yield last, False
