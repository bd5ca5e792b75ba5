"""What every family of models supplies."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from algstat.models.spaces import CovarianceSpace, TableSpace

if TYPE_CHECKING:
    from algstat.algebra.ideal import Ideal
    from algstat.algebra.maps import RationalMap
    from algstat.algebra.ring import Ring
    from algstat.algebra.stages import Stage
    from algstat.ideals.rings import TableRing
    from algstat.models.constraints import Constraints


class Family(ABC):
    """The mathematics behind a model. The model has checked every argument."""

    space: TableSpace | CovarianceSpace

    @property
    @abstractmethod
    def ring(self) -> "Ring":
        """The ring of the coordinates."""

    @abstractmethod
    def parametrization(self) -> "RationalMap":
        """A map whose image is dense in the cone over the model."""

    @abstractmethod
    def dimension(self) -> int:
        """The number of free parameters; for tables, inside the simplex."""

    @abstractmethod
    def sample_point(self, seed: int) -> tuple[Fraction, ...]:
        """A positive table or a positive definite matrix in the model, flat in ring order."""

    @abstractmethod
    def constraints(self) -> "Constraints":
        """Equations of the model that need no Gröbner basis."""

    @abstractmethod
    def simulate(self, n: int, seed: int) -> np.ndarray:
        """`n` cases from the law `sample_point(seed)`: a column for each observed vertex."""

    def stages(self) -> Sequence["Stage"] | None:
        """Equations and denominators that saturate to the vanishing ideal, if any are known."""
        return None

    def vanishing_ideal(self, max_degree: int | None = None) -> "Ideal":
        from algstat.algebra.implicitization import implicitize

        return implicitize(self.parametrization(), stages=self.stages(), max_degree=max_degree)


class TableFamily(Family):
    """A family of probability tables. `states` lists the observed vertices in the ring's order."""

    space: TableSpace

    def __init__(self, states: Mapping[str, int]) -> None:
        self.space = TableSpace(states)
        self.states = dict(states)

    @property
    def ring(self) -> "TableRing":
        return self.space.ring

    def simulate(self, n: int, seed: int) -> np.ndarray:
        """Draws from the whole table; a family with a factorization does better."""
        law = np.array(self.sample_point(seed), dtype=float)
        cells = np.random.default_rng(seed).choice(len(law), size=n, p=law)
        return np.column_stack(np.unravel_index(cells, self.space.sizes))
