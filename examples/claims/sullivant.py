"""Graphical Models, a talk on chapter 13 of Sullivant, Algebraic Statistics."""

from collections.abc import Iterator
from itertools import combinations, product
from math import prod

import numpy as np
import sympy

from algstat import DiscreteModel, GaussianModel, Graph, Ideal, Statement
from algstat.graphs import cliques, is_separated, markov_statements, moralize, skeleton
from algstat.models import clique_potentials
from claims.claim import STAND_IN, Claim, known, slip, stated, theorem, words
from claims.instances import DAG5, elementary_statements, holds, random_dags

HOUSE = Graph("1 -- 2 -- 3 -- 1, 2 -- 5 -- 4 -- 3")


def undirected_tables() -> Iterator[Claim]:
    model = DiscreteModel(HOUSE)
    yield stated(f"{HOUSE}: cliques", "25 34 45 123", words(cliques(HOUSE)))
    yield known("... dimension", 12, model.dimension())
    yield known("... Markov basis", {2: 56, 4: 114}, model.vanishing_ideal().generators_by_degree())

    table = np.reshape(model.sample_point(0), [2] * 5)
    factors = (
        potential.reshape([2 if v in clique else 1 for v in HOUSE.vertices])
        for clique, potential in clique_potentials(model, table).items()
    )
    yield slip(
        "Hammersley-Clifford: f is the product of the φ_C, each to the power",
        "μ(V, C)",
        1,
        1 if (prod(factors) == table).all() else "not 1",
        "The signs of the Möbius inversion are already in the definition of φ_C.",
    )
    models = [DiscreteModel(g) for g in ("1 -- 2 -- 3 -- 4", "1 -- 2 -- 3 -- 4 -- 1", "1 -- 2, 3")]
    yield theorem(
        "for p > 0, pairwise ⇔ local ⇔ global ⇔ factorization",
        (
            m.ci_ideal(markov).saturate(prod(m.ring.variables)) == m.vanishing_ideal()
            for m, markov in product(models, ["pairwise", "local", "global"])
        ),
    )
    yield theorem(
        "for any p, factorization ⇒ global",
        (m.ci_ideal("global") <= m.vanishing_ideal() for m in [*models, model]),
    )


def undirected_gaussians() -> Iterator[Claim]:
    models = [GaussianModel(skeleton(dag)) for dag in random_dags(5, 10)]
    yield theorem(
        "some Gaussian law has just the separations of an undirected graph",
        map(_is_faithful, models),
    )

    def three_ways_agree(model: GaussianModel) -> bool:
        point, vertices = model.sample_point(0), model.observed
        sigma = model.sigma().to_sympy().subs(zip(model.ring.names, point, strict=True))
        concentration = sigma.inv()
        for (i, u), (j, v) in combinations(enumerate(vertices), 2):
            minor = model.sigma([w for w in vertices if w != u], [w for w in vertices if w != v])
            independent = holds(Statement(u, v, set(vertices) - {u, v}), model, point)
            if not independent == (minor.det().evaluate(point) == 0) == (concentration[i, j] == 0):
                return False
        return True

    yield theorem(
        "u ⊥ v | rest ⇔ det Σ[V - u, V - v] = 0 ⇔ Σ⁻¹[u, v] = 0", map(three_ways_agree, models)
    )


def dags() -> Iterator[Claim]:
    collider = Graph("1 -> 3 <- 2")
    yield slip(
        "1 -> 3 <- 2: a collider in C blocks the path",
        True,
        False,
        is_separated(collider, 1, 2, given=3),
        "A path is blocked by a non-collider in C, or by a collider outside C ∪ an(C).",
    )
    graphs = list(random_dags(5, 10))
    yield theorem(
        "d-separation is separation in the moral graph of an(A ∪ B ∪ C)",
        (
            is_separated(g, s.a, s.b, s.given)
            == is_separated(moralize(g.subgraph(g.ancestors(s.vertices))), s.a, s.b, s.given)
            for g in graphs
            for s in elementary_statements(g.vertices)
        ),
    )
    yield theorem(
        "a factorizing law satisfies the pairwise, local and global statements",
        (
            holds(s, model, point)
            for model in map(DiscreteModel, graphs)
            for point in [model.sample_point(0)]
            for markov in ("pairwise", "local", "global")
            for s in markov_statements(model.graph, markov)
        ),
        "A pairwise statement u ⊥ v | nd(u) - v needs v to be a non-descendant of u.",
    )

    def local_statements_suffice(model: GaussianModel) -> bool:
        ideal = model.ci_ideal("local")
        for parents in filter(None, model.graph.parents_of.values()):
            ideal = ideal.saturate(model.sigma(parents, parents).det())
        return ideal == model.vanishing_ideal()

    yield theorem(
        "local ⇒ factorization, for positive definite Σ",
        (local_statements_suffice(GaussianModel(g)) for g in graphs),
    )

    model = DiscreteModel(collider)
    p, images = model.p, model.parametrization().images
    shape = len(images), len(model.parametrization().source.names) - 1, model.dimension()
    yield stated("1 -> 3 <- 2: cells; parameters of Δ1 × Δ1 × Δ1⁴; dimension", (8, 6, 6), shape)
    quadric = p(0, 0, "+") * p(1, 1, "+") - p(0, 1, "+") * p(1, 0, "+")
    yield known(
        "... its ideal is that of p(00+) p(11+) - p(01+) p(10+)",
        True,
        model.vanishing_ideal() == Ideal([quadric]),
    )


def gaussian_dags() -> Iterator[Claim]:
    model = GaussianModel(DAG5)
    images = sympy.Matrix([f.to_sympy() for f in model.parametrization().images])
    arrows = sympy.Matrix(5, 5, lambda i, j: _coefficient(DAG5, i + 1, j + 1))
    errors = sympy.diag(*(sympy.Symbol(f"w_{v}_{v}") for v in DAG5.vertices))

    def is_the_model(coefficients: sympy.Matrix) -> bool:
        solve = (sympy.eye(5) - coefficients).inv()
        sigma = solve * errors * solve.T
        return (sigma.T.vech(check_symmetry=False) - images).expand().is_zero_matrix

    equations = {"X_i = Σ_j λ_ij X_j + ε_i": arrows, "X_j = Σ_i λ_ij X_i + ε_j": arrows.T}
    yield slip(
        "the equations with Σ = (I - Λ)⁻ᵀ Ω (I - Λ)⁻¹",
        "X_i = Σ_j λ_ij X_j + ε_i",
        ["X_j = Σ_i λ_ij X_i + ε_j"],
        [text for text, coefficients in equations.items() if is_the_model(coefficients)],
        "The slide mixes i and j: λ_ij belongs to the arrow i -> j.",
    )
    ideal = model.vanishing_ideal()
    yield known(f"{DAG5}: I_G = I_glob", True, ideal == model.ci_ideal("global"), STAND_IN)
    yield known("... codimension, degree, minimal generators", (5, 11, 8), _invariants(ideal))

    model = GaussianModel("1 -> 4, 2 -> 4, 3 -> 4 -> 5, 3 -> 5")
    ideal, markov = model.vanishing_ideal(), model.ci_ideal("global")
    minor = model.sigma([1, 2], [4, 5]).det()
    yield stated(
        f"{model.graph}: det Σ[12, 45] in I_G; in I_glob",
        (True, False),
        (minor in ideal, minor in markov),
        STAND_IN,
    )
    yield stated("... I_G = I_glob + <det Σ[12, 45]>", True, ideal == markov + Ideal([minor]))
    yield known("... I_G: codimension, degree, minimal generators", (5, 5, 6), _invariants(ideal))
    yield known("... I_glob: the same", (5, 6, 7), _invariants(markov))
    extra = Ideal(map(model.ring, ["s_1_2", "s_1_3", "s_2_3", "s_3_3", "s_3_4"]))
    yield known("... I_glob = I_G ∩ <σ12, σ13, σ23, σ33, σ34>", True, markov == ideal & extra)


def _is_faithful(model: GaussianModel) -> bool:
    point = model.sample_point(0)
    return all(
        holds(s, model, point) == is_separated(model.graph, s.a, s.b, s.given)
        for s in elementary_statements(model.observed)
    )


def _coefficient(g: Graph, u: int, v: int) -> sympy.Expr:
    return sympy.Symbol(f"l_{u}_{v}") if str(v) in g.children(u) else sympy.S.Zero


def _invariants(ideal: Ideal) -> tuple[int, int, int]:
    return ideal.codimension(), ideal.degree(), len(ideal.minimal_generators())


SECTIONS = (undirected_tables, undirected_gaussians, dags, gaussian_dags)
