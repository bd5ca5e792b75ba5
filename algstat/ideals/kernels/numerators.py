"""Formulas over a common denominator, kept as sums of products of margins and never expanded."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from itertools import product
from typing import Any

from algstat.ideals.kernels.formulas import Atom, Formula, Margin
from algstat.jobs import checkpoint

Cell = Mapping[str, int]
Monomial = tuple[tuple[int, int], ...]  # the numbers of some factors, with their exponents
Terms = tuple[Monomial, ...]
Entry = frozenset[tuple[str, int]]  # one cell of a margin


class Factors:
    """Numbered factors, of which the value of a formula at a cell is a product of powers.

    A factor is an entry of a margin, or a sum of monomials in earlier factors that have no common
    divisor. All are positive on positive tables.
    """

    def __init__(self, states: Mapping[str, int]) -> None:
        self._states = states
        self._definitions: list[Entry | Terms] = []
        self._degrees: list[int] = []
        self._numbers: dict[Entry | Terms, int] = {}
        self._atoms: dict[tuple[Atom, Entry], Mapping[int, int]] = {}

    def cells(self, vertices: Iterable[str]) -> Iterable[dict[str, int]]:
        order = sorted(vertices)
        states = product(*(range(self._states[v]) for v in order))
        return (dict(zip(order, cell, strict=True)) for cell in states)

    def cleared(self, formula: Formula, cells: Iterable[Cell]) -> Terms:
        """The values at some cells, all scaled by one monomial to have no common divisor."""
        return _coprime([self._powers(formula, cell) for cell in cells])[1]

    def numerator(self, atom: Atom, cell: Cell) -> Monomial:
        """The one factor that a margin or a sum adds to those inside it."""
        return ((max(self._atom(atom, cell)), 1),)

    def degree(self, monomial: Monomial) -> int:
        return sum(self._degrees[factor] * exponent for factor, exponent in monomial)

    def evaluator(self, entry: Callable[[Cell], Any]) -> Callable[[Monomial], Any]:
        """The value of monomials in any ring, from that of each entry of a margin."""

        @cache
        def factor_value(factor: int) -> Any:
            checkpoint()
            definition = self._definitions[factor]
            if isinstance(definition, frozenset):
                return entry(dict(definition))
            return sum(map(value, definition))

        def value(monomial: Monomial) -> Any:
            return math.prod(factor_value(factor) ** exponent for factor, exponent in monomial)

        return value

    def _powers(self, formula: Formula, cell: Cell) -> Counter[int]:
        powers: Counter[int] = Counter()
        for atom, exponent in formula.factors:
            for factor, inner in self._atom(atom, cell).items():
                powers[factor] += exponent * inner
        return powers

    def _atom(self, atom: Atom, cell: Cell) -> Mapping[int, int]:
        entry = frozenset((v, cell[v]) for v in atom.variables)
        if isinstance(atom, Margin):
            return {self._number(entry): 1}
        if (atom, entry) not in self._atoms:
            checkpoint()
            terms = [self._powers(atom.body, dict(entry) | y) for y in self.cells(atom.over)]
            common, rest = _coprime(terms)
            self._atoms[atom, entry] = common | {self._number(tuple(sorted(rest))): 1}
        return self._atoms[atom, entry]

    def _number(self, definition: Entry | Terms) -> int:
        if definition not in self._numbers:
            self._numbers[definition] = len(self._definitions)
            self._definitions.append(definition)
            degree = 1 if isinstance(definition, frozenset) else self.degree(definition[0])
            self._degrees.append(degree)
        return self._numbers[definition]


def _coprime(terms: list[Counter[int]]) -> tuple[dict[int, int], Terms]:
    """The lowest exponent of each factor among `terms`, and the terms divided by these powers."""
    factors = sorted(set().union(*terms))
    lowest = {f: min(term[f] for term in terms) for f in factors}
    rest = (tuple((f, t[f] - low) for f, low in lowest.items() if t[f] > low) for t in terms)
    return {f: low for f, low in lowest.items() if low}, tuple(rest)
