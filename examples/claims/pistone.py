"""Giovanni Pistone, with Eva Riccomagno and Henry P. Wynn, Causality and toric models (2005)."""

from collections.abc import Iterator
from itertools import product
from math import comb, prod

import numpy as np
from scipy.optimize import minimize

from algstat import DiscreteModel, Graph, Ideal, Statement, ToricModel
from algstat.graphs import intervene, latent_projection, markov_statements
from algstat.ideals import ci_ideal
from algstat.models import (
    ConditioningMap,
    ExponentialChart,
    InterventionMap,
    MarginMap,
    MixtureChart,
    count_quadrics,
    hierarchical_hull,
    to_moments,
)
from claims.claim import Claim, known, slip, stated, theorem
from claims.instances import holds, statements

DAG = Graph("U -> X -> Z -> Y, U -> Y", vertices=list("UXZY"))
MODEL = DiscreteModel(DAG)
TABLE = np.reshape(MODEL.sample_point(1), (2, 2, 2, 2))
SIGNS = dict(zip("uxzy", 2 * np.indices(TABLE.shape) - 1, strict=True))
p = MODEL.p


def quadrics() -> Iterator[Claim]:
    found = set(markov_statements(DAG, "ordered"))
    yield stated(f"{DAG}: independences", statements("U _||_ Z | X", "X _||_ Y | U, Z"), found)
    yield slip(
        "... in the proof, p(y | u, x, z) equals",
        "p(y | u, x)",
        ["p(y | u, z)"],
        [
            text
            for text, statement in [
                ("p(y | u, x)", "Y _||_ Z | U, X"),
                ("p(y | u, z)", "Y _||_ X | U, Z"),
            ]
            if holds(Statement(statement), MODEL, TABLE)
        ],
        "The parents of Y are U and Z.",
    )
    models = {
        sizes: DiscreteModel(DAG, dict(zip("UXZY", sizes, strict=True)))
        for sizes in product((2, 3), repeat=4)
    }
    yield theorem(
        "there are C(N1, 2) N2 C(N3, 2) + N1 C(N2, 2) N3 C(N4, 2) quadrics",
        (
            len(model.ci_ideal("ordered").generators)
            == comb(u, 2) * x * comb(z, 2) + u * comb(x, 2) * z * comb(y, 2)
            for (u, x, z, y), model in models.items()
        ),
    )
    ternary = models[3, 3, 3, 3]
    fewer = 3**4 - 1 - ternary.dimension() < count_quadrics(ternary)
    yield stated("... with three states, that is more than the codimension", True, fewer)
    ideal, prime = MODEL.ci_ideal("ordered"), MODEL.vanishing_ideal()
    binomials = sum(len(f) == 2 for f in ideal.generators)
    yield stated(
        "binary: quadrics; binomials among them", (6, 4), (len(ideal.generators), binomials)
    )
    yield stated("... dimension", 9, MODEL.dimension())
    yield known(
        "... the six quadrics: codimension, degree, prime",
        (6, 64, False),
        (ideal.codimension(), ideal.degree(), ideal.is_prime()),
    )
    yield known("... the prime ideal: generators", {2: 6, 4: 9}, prime.generators_by_degree())
    yield known("... its degree", 48, prime.degree())


def seeing_and_doing() -> Iterator[Claim]:
    seen = np.reshape(ConditioningMap(MODEL, {"X": 0}).evaluate(TABLE), TABLE.shape)[:, 0]
    formulas = {
        "p(u,1,z,y)/p(u,+,z,y)": TABLE[:, 1] / TABLE.sum(axis=1),
        "p(u,0,z,y)/p(+,0,+,+)": TABLE[:, 0] / TABLE[:, 0].sum(),
    }
    yield slip(
        "conditioning on X = 0",
        "p(u,1,z,y)/p(u,+,z,y)",
        ["p(u,0,z,y)/p(+,0,+,+)"],
        [text for text, law in formulas.items() if (law == seen).all()],
        "The slide's formula is P(X = 1 | u, z, y).",
    )
    intervention = InterventionMap(MODEL, {"X": 0})
    done = np.reshape(intervention.evaluate(TABLE), TABLE.shape)

    def factorized(u: int, z: int, y: int) -> object:
        z_given_0 = TABLE[:, 0, z].sum() / TABLE[:, 0].sum()
        return TABLE[u].sum() * z_given_0 * TABLE[u, :, z, y].sum() / TABLE[u, :, z].sum()

    cells = list(product((0, 1), repeat=3))
    yield theorem(
        "setting X = 0 gives p(u) p(z | 0) p(y | u, z)",
        (list(done[u, :, z, y]) == [factorized(u, z, y), 0] for u, z, y in cells),
    )
    cut = intervene(DAG, "X")
    yield stated("... its graph", Graph("U -> Y <- Z"), cut.subgraph(list("UZY")))
    lost = sorted(DAG.children("U") - cut.children("U"))
    yield slip("... it cuts the arrow from U to", "Z", ["X"], lost, "U has no arrow to Z.")
    yield slip(
        "... its independence",
        "U _||_ Z | Y",
        ["U _||_ Z"],
        [text for text in ("U _||_ Z | Y", "U _||_ Z") if holds(Statement(text), MODEL, done)],
        "Y is a collider between U and Z.",
    )
    first = p(0, 0, 0, "+") * p(1, 0, 1, "+") - p(0, 0, 1, "+") * p(1, 0, 0, "+")
    image = intervention.image()
    yield known(
        "... its ideal is that of p(u,1,z,y) and the first of the six quadrics; dimension",
        (True, 6),
        (image == Ideal([first, *(p(u, 1, z, y) for u, z, y in cells)]), image.dimension() - 1),
    )


def margins() -> Iterator[Claim]:
    chain = DiscreteModel(DAG.subgraph(list("UXZ"))).vanishing_ideal()
    same = MarginMap(MODEL, list("UXZ")).image() == chain
    yield stated("the margin on U, X, Z is a Markov chain", True, same)
    yield known("the margin on X, Z, Y", Graph("X -> Z -> Y, X <-> Y"), latent_projection(DAG, "U"))
    yield slip(
        "... its dimension",
        "appears to be no DAG model",
        7,
        MarginMap(MODEL, list("XZY")).image().dimension() - 1,
        "It is the saturated model, which a complete DAG has: take U = X.",
    )
    minor = p("+", 1, "+", 1) * p("+", 0, "+", 0) - p("+", 0, "+", 1) * p("+", 1, "+", 0)
    same = ci_ideal(Statement("X _||_ Y"), MODEL.ring) == Ideal([minor])
    yield stated("X ⊥ Y is p(+,1,+,1) p(+,0,+,0) - p(+,0,+,1) p(+,1,+,0) = 0", True, same)


def toric_models() -> Iterator[Claim]:
    hull = hierarchical_hull(MODEL)
    yield stated("the log-linear model [UX][XZ][UZY]: dimension", 10, hull.dimension())
    yield known("... rank of the kernel", 5, len(hull.kernel_lattice()))
    yield known("... Markov basis", {2: 4, 4: 16}, hull.vanishing_ideal().generators_by_degree())
    listed = ["", "u", "x", "z", "y", "ux", "xz", "uy", "zy", "uzy"]

    def spans_the_hull(monomials: list[str]) -> bool:
        ones = np.ones(TABLE.shape, int)
        rows = [prod((SIGNS[v] for v in monomial), start=ones).ravel() for monomial in monomials]
        return not (np.array(rows) @ hull.kernel_lattice().T).any() and len(rows) == 11

    yield slip(
        "... monomials that 1, u, x, z, y, ux, xz, uy, zy, uzy lacks to be its basis",
        "none",
        ["uz"],
        [extra for extra in ("uz", "xy") if spans_the_hull([*listed, extra])],
        "The face UZY has the edge UZ.",
    )
    naturals = np.random.default_rng(0).normal(size=(10, len(hull.matrix)))
    yield theorem(
        "the exponential family lies in the toric model",
        (hull.locate(np.exp(psi @ hull.matrix)) == "model" for psi in naturals),
    )
    conic = ToricModel([[0, 1, 2]])
    closure = conic.closure()
    limits = [[int(cell in face) for cell in range(3)] for face in conic.facial_sets() if face]
    yield theorem(
        "the closure of (1, t, t²) is toric too: a union of exponential families on its faces",
        (closure.locate(table) == "model" for table in limits),
    )
    no_interaction = ToricModel.hierarchical([[0, 1], [0, 2], [1, 2]], [2, 2, 2])
    yield slip(
        "the binomials of a toric model have degree",
        2,
        4,
        max(no_interaction.vanishing_ideal().generators_by_degree()),
        "Ours is for no three-way interaction, whose only equation is a quartic.",
    )
    independence = ToricModel.hierarchical([[0], [1]], [2, 3])
    q, table = independence.p, [1, 0, 2, 3, 0, 4]
    basis = [q(0, j) * q(1, j + 1) - q(0, j + 1) * q(1, j) for j in (0, 1)]
    yield slip(
        "a lattice basis cuts out the closure",
        True,
        False,
        any(f.evaluate(table) for f in basis) or independence.locate(table) != "outside",
        "Adjacent minors of a 2 × 3 table vanish whenever its middle column does.",
    )


def geometry() -> Iterator[Claim]:
    moments = to_moments(TABLE)
    polynomial = sum(
        moments[subset] * prod(SIGNS[v] ** power for v, power in zip("uxzy", subset, strict=True))
        for subset in np.ndindex(TABLE.shape)
    )
    reason = "The formula is a density against the uniform law."
    ratios = set((polynomial / TABLE).flat)
    yield slip("in ±1 coding, 1 + μ1 u + ... + μ1234 uxzy is p times", 1, {16}, ratios, reason)
    ux = TABLE.sum(axis=(2, 3))
    conditional = ux / ux.sum(axis=1, keepdims=True)
    (_, a0), (_, a1) = to_moments(conditional) / 2
    u, x = 2 * np.indices((2, 2)) - 1
    ratios = set(((1 + (a0 + a1 * u) * x) / conditional).flat)
    yield slip("... and 1 + (a0 + a1 u) x is p(x | u) times", 1, {2}, ratios, reason)

    rng, h = np.random.default_rng(0), 1e-4
    centre, q = rng.dirichlet(np.full(6, 5), size=2)
    chart, directions = ExponentialChart(centre), rng.normal(size=(10, 3, 6))
    K = chart.cumulant
    yield theorem("K is convex", (K((u + v) / 2) <= (K(u) + K(v)) / 2 for u, v, _ in directions))
    yield theorem(
        "grad K(u) v = E_q v",
        (
            np.isclose((K(u + h * v) - K(u - h * v)) / (2 * h), chart.table(u) @ v)
            for u, v, _ in directions
        ),
    )
    yield theorem(
        "hess K(u) v w = Cov_q(v, w)",
        (
            np.isclose(
                (chart.gradient(u + h * w, v) - chart.gradient(u - h * w, v)) / (2 * h),
                np.cov(v, w, aweights=chart.table(u), bias=True)[0, 1],
            )
            for u, v, w in directions
        ),
    )
    conjugate = -minimize(lambda u: K(u) - q @ u, np.zeros(6)).fun
    formulas = {"the entropy of q": -q @ np.log(q), "KL(q ‖ p)": q @ np.log(q / centre)}
    yield slip(
        "the conjugate of K",
        "the entropy of q",
        ["KL(q ‖ p)"],
        [text for text, value in formulas.items() if np.isclose(value, conjugate)],
        "For uniform p that is a constant minus the entropy.",
    )
    arc = np.sqrt(centre * q)
    yield stated(
        "the geodesics are mixtures, and exponential families",
        (True, True),
        (
            np.allclose(MixtureChart(centre).geodesic(q, 0.5), (centre + q) / 2),
            np.allclose(chart.geodesic(q, 0.5), arc / arc.sum()),
        ),
    )


SECTIONS = (quadrics, seeing_and_doing, margins, toric_models, geometry)
