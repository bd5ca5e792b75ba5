"""Maximum likelihood for toric models: proportional fitting for facets, else Newton's method."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product

import numpy as np
from scipy.special import log_softmax, softmax

from algstat.inference.data.samples import Cases
from algstat.inference.fits.estimates import Parameter, analyse, assignment
from algstat.inference.fits.newton import climb
from algstat.inference.fits.tables import TableEstimate
from algstat.jobs import checkpoint
from algstat.models.factors import Factor, sum_product
from algstat.models.families.hierarchical import HierarchicalFamily
from algstat.models.families.toric import ToricFamily

MAX_SWEEPS = 2000
PATIENT_SWEEPS = 50  # before Newton's method takes over, where the design matrix is small
MAX_DESIGN_ENTRIES = 10**7


class ToricEstimate(TableEstimate):
    """The table whose sufficient statistics are those of the data (Birch 1963).

    Where no positive table has them, the climb ends next to the limit, which has zeros.
    """

    def __init__(self, family: ToricFamily, sample: Cases) -> None:
        self.family, self.sample = family, sample
        self.counts = sample.margin(sample.vertices).ravel()
        centred = family.matrix - family.matrix.mean(axis=1, keepdims=True)
        lengths = np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-300)
        left, values, right = np.linalg.svd(centred / lengths, full_matrices=False)
        rank = family.dimension()
        self.basis, point = right[:rank], np.zeros(rank)
        if rank:
            summit = climb(self, point, [0.0], sample.n)
            point, self.converged = summit.point, summit.converged
        self.loglik = float(self.value(point, 0)[0])
        self.logarithms = left[:, :rank] @ (point / values[:rank]) / lengths[:, 0]
        law = softmax(point @ self.basis)
        self.factors = [Factor(sample.vertices, law.reshape(sample.shape(sample.vertices)))]

    def value(self, point: np.ndarray, barrier: float) -> tuple[float, np.ndarray]:
        return self.counts @ log_softmax(point @ self.basis), np.ones(0)

    def derivatives(
        self, point: np.ndarray, barrier: float, previous: float
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        law = softmax(point @ self.basis)
        centred = self.basis - (self.basis @ law)[:, None]
        information = centred * (self.sample.n * law) @ centred.T
        return centred @ self.counts, information, information

    def parameters(self) -> Iterator[Parameter]:
        design = self.family.matrix[:, self.fitted().ravel() > 1e-6]
        centred = design - design.mean(axis=1, keepdims=True)
        names = [f"log {name}" for name in self.family.parameter_names()]
        return zip(names, self.logarithms, analyse(centred @ centred.T)[0], strict=True)


class HierarchicalEstimate(TableEstimate):
    """Iterative proportional fitting of one potential for each facet (Deming and Stephan 1940)."""

    def __init__(self, family: HierarchicalFamily, sample: Cases) -> None:
        self.sample, self.interior = sample, True
        facets = _running_intersection(family.facets)
        observed = [sample.margin(facet) / sample.n for facet in facets]
        self.potentials = [Factor(facet, np.ones(sample.shape(facet))) for facet in facets]
        uniform = [Factor((v,), np.full(len(x), 1 / len(x))) for v, x in sample.levels.items()]
        self.factors = self.potentials + uniform
        small = sum(m.size for m in observed) * sample.cells(sample.vertices) <= MAX_DESIGN_ENTRIES
        self.converged = self._scale(observed, PATIENT_SWEEPS if small else MAX_SWEEPS)
        if small and not self.converged:
            self._finish(family)
            return
        self.loglik = -sample.n * float(sum(np.log(len(x)) for x in sample.levels.values()))
        for shares, (_, potential) in zip(observed, self.potentials, strict=True):
            self.loglik += sample.n * float(shares[shares > 0] @ np.log(potential[shares > 0]))

    def _scale(self, observed: list[np.ndarray], sweeps: int) -> bool:
        """Match each margin in turn; whether a whole sweep left them as they were."""
        for _ in range(sweeps):
            gap = 0.0
            for shares, (facet, potential) in zip(observed, self.potentials, strict=True):
                checkpoint()
                fitted = sum_product(self.factors, facet)
                ratio = np.divide(shares, fitted, out=np.zeros_like(shares), where=fitted > 0)
                potential *= ratio
                gap += (fitted * (ratio - 1) ** 2).sum()
            if gap < max(1e-14 / self.sample.n, 1e-28):
                return True
        return False

    def _finish(self, family: HierarchicalFamily) -> None:
        """Proportional fitting creeps towards a limit with zeros that no margin shows."""
        estimate = ToricEstimate(family, self.sample)
        self.factors, self.loglik = estimate.factors, estimate.loglik
        self.converged, self.interior = estimate.converged, estimate.fitted().min() > 1e-6
        ends = np.cumsum([self.sample.cells(facet) for facet in family.facets])
        blocks = zip(family.facets, np.split(np.exp(estimate.logarithms), ends[:-1]), strict=True)
        self.potentials = [Factor(f, block.reshape(self.sample.shape(f))) for f, block in blocks]

    def parameters(self) -> Iterator[Parameter]:
        """Log-linear interactions, with the first level of each vertex as the reference."""
        terms: dict[tuple[str, ...], np.ndarray] = {}
        for facet, potential in self.potentials:
            # An infinite or undefined interaction is NaN here, and reported as unidentified.
            contrasts = np.log(np.where(potential > 0, potential, np.nan))
            for axis in range(len(facet)):
                along = np.moveaxis(contrasts, axis, 0)
                along[1:] -= along[0]
            for size in range(1, len(facet) + 1):
                for face in combinations(facet, size):
                    block = contrasts[tuple(slice(1, None) if v in face else 0 for v in facet)]
                    terms[face] = terms.get(face, 0) + block.ravel()
        position = self.sample.vertices.index
        for face in sorted(terms, key=lambda face: (len(face), list(map(position, face)))):
            cells = product(*(range(1, k) for k in self.sample.shape(face)))
            for cell, value in zip(cells, terms[face], strict=True):
                state = assignment(self.sample.levels, dict(zip(face, cell, strict=True)))
                yield f"u({state})", np.nan_to_num(value), self.interior and not np.isnan(value)


def _running_intersection(facets: Sequence[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """An order in which one sweep fits a decomposable model (Tarjan and Yannakakis 1984)."""
    left, order, seen = list(facets), [], set[str]()
    while left:
        order.append(max(left, key=lambda facet: len(seen.intersection(facet))))
        left.remove(order[-1])
        seen.update(order[-1])
    return order
