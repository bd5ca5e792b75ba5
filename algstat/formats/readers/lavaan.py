"""The model syntax of lavaan (Rosseel 2012, lavaan: an R package for structural equations)."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import Any, NamedTuple

from lark import Token, Tree

from algstat.errors import TooLargeError
from algstat.formats.readers.reading import Draft, Grammar, fault
from algstat.graphs.edges import MAX_EDGES
from algstat.graphs.graph import Graph
from algstat.graphs.names import listing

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
_COMPARISONS = ("==", "<", ">", "<=", ">=")
_HINTS = ("start", "prior", "efa", "rv")  # modifiers that restrict nothing

Modifier = float | str | None  # a fixed value, a label, or nothing


class _Relation(NamedTuple):
    """One parameter. An intercept, a threshold or a factor with no indicator has no `right`."""

    left: Token
    operator: str
    right: Token | None
    modifier: Modifier

    @property
    def parameter(self) -> tuple[str, ...]:
        ends = [str(self.left), str(self.right)]
        return self.operator, *(sorted(ends) if self.operator == "~~" else ends)

    def __str__(self) -> str:
        return f"{self.left}{self.operator}{self.right or 1}"


def read_lavaan(text: str) -> Graph:
    """`f =~ x` is f -> x with f latent, `y ~ x` is x -> y, and `x ~~ y` is x <-> y."""
    draft = Draft()
    roles: dict[str, set[str]] = defaultdict(set)  # "~x" is the right of a ~, and "x~" its left
    stated: set[frozenset[str]] = set()
    statements = _statements(text)
    relations = list(_relations(statements))
    # A term may come again to take a second modifier, as in `y ~ b*x + 0*x`.
    zeros = {r.parameter for r in relations if r.modifier == 0}
    for relation in relations:
        left, operator, right, _ = relation
        draft.vertices.add(left)
        if operator in ("=~", "<~"):
            draft.marks["latent"].add(left)
        if right is None:
            roles["x~~"].add(left)
            continue
        draft.vertices.add(right)
        roles[f"x{operator}"].add(left)
        roles[f"{operator}x"].add(right)
        if operator == "~~":
            stated.add(frozenset((left, right)))
        if relation.parameter not in zeros and (operator != "~~" or left != right):
            draft.join([left], _SIGNS[operator], [right], right)
    _add_default_covariances(draft, roles, stated)
    if ignored := _restrictions(statements, relations, draft.marks["latent"]):
        warnings.warn(
            f"a graph cannot hold the restrictions on {listing(ignored, 8)}: these parameters are "
            "left free, so a fit has fewer degrees of freedom than lavaan's",
            stacklevel=3,
        )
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


def _restrictions(statements: list[Any], relations: list[_Relation], latent: set[str]) -> set[str]:
    """The parameters that are tied or fixed, beyond a zero edge and one scale for each factor."""
    labels = Counter(r.modifier for r in relations if isinstance(r.modifier, str))
    ties = [s for s in statements if s.children[1] in _COMPARISONS]
    compared = {name for s in ties for name in s.scan_values(lambda token: token.type == "NAME")}
    found, scaled = compared - set(labels), set[str]()
    for r in relations:
        is_variance = r.operator == "~~" and r.left == r.right
        if isinstance(r.modifier, str):
            if labels[r.modifier] > 1 or r.modifier in compared or "(" in r.modifier:
                found.add(str(r))
        elif r.modifier and (r.operator == "=~" or is_variance) and r.left in latent - scaled:
            scaled.add(r.left)
        elif r.modifier or (r.modifier == 0 and is_variance):
            found.add(str(r))
    return set(map(str, found))


def _statements(text: str) -> list[Any]:
    statements: list[Any] = _GRAMMAR.parse(text).children
    for statement in statements:
        if isinstance(statement, Token):
            raise fault(f"`{statement}` begins one of several models; give each a file", statement)
    return statements


def _relations(statements: list[Any]) -> Iterator[_Relation]:
    for lefts, sign, rights in (statement.children for statement in statements):
        operator = "".join(sign.split())
        if operator == ":=" or operator in _COMPARISONS:
            continue
        for left, _ in _terms(lefts, sign):
            if left.type != "NAME":
                raise fault(f"expected a variable before {operator}, found {left}", left)
            for right, modifier in _terms(rights, sign):
                is_edge = right.type == "NAME" and operator in _SIGNS
                yield _Relation(left, operator, right if is_edge else None, modifier)


def _terms(side: Any, sign: Token) -> Iterator[tuple[Token, Modifier]]:
    for term in side.children:
        if isinstance(term, Token):
            raise fault("terms are joined by +", term)
        *modifiers, last = term.children
        if not isinstance(last, Token) or (last.type != "NAME" and last not in ("0", "1")):
            raise fault(f"each term beside {sign} should end in a variable", sign)
        yield last, _modifier(modifiers)


def _modifier(parts: list[Any]) -> Modifier:
    """What precedes the `*` of a term. Any other expression, as in equal("y~x"), is "(...)"."""
    match parts:
        case [] | ["NA", "*"] | [*_, "?"]:
            return None
        case [Token(type="NUMBER") as value, "*"]:
            return float(value.rstrip("L"))
        case [Token(type="NAME" | "STRING") as label, "*"]:
            return label.strip("\"'")
        case [Tree(children=[Token() as function, *_]), "*"] if function in _HINTS:
            return None
        case [Tree(children=["label", Tree() as label]), "*"]:
            return "".join(label.scan_values(bool)).strip("\"'")
        case ["-", Token(type="NUMBER") as value, "*"]:
            return -float(value.rstrip("L"))
    return "(...)"
