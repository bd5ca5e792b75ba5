"""Kayvan Sadeghi, Stable mixed graphs (2012)."""

from collections.abc import Iterator

from algstat import GaussianModel, Graph, Statement
from algstat.graphs import (
    IndependenceModel,
    ancestral_graph,
    generating_dag,
    is_ancestral,
    is_ribbonless,
    is_separated,
    is_summary,
    maximal_ancestral_graph,
    ribbonless_graph,
    skeleton,
    summary_graph,
)
from algstat.models import distortions, regression_coefficient
from claims.claim import STAND_IN, Claim, known, slip, stated, theorem, unchecked
from claims.instances import VERMA, elementary_statements, holds, random_dags

CLASSES = {
    "RG": (ribbonless_graph, is_ribbonless),
    "SG": (summary_graph, is_summary),
    "AG": (ancestral_graph, is_ancestral),
}
HIDDEN, GIVEN = [5, 6], [7, 8]


def dags_are_not_stable() -> Iterator[Claim]:
    dag = Graph("1 -> 2 <- m -> 3 <- 4")
    margin = IndependenceModel(dag).marginalize("m")
    yield stated(f"{dag}, M = m: some DAG has this model", False, bool(margin.dag()), STAND_IN)
    yield known("... its AG", Graph("1 -> 2 <-> 3 <- 4"), ancestral_graph(dag, "m"))

    dag = Graph("1 -> 2 -> 3 -> s <- 4 <- 1")
    selected = IndependenceModel(dag).condition("s")
    yield stated(f"{dag}, C = s: some DAG has this model", False, bool(selected.dag()), STAND_IN)
    cycle = "1 -- 2 -- 3 -- 4 -- 1"
    for name, expected in ("RG", "4 <- 1 -> 2 -> 3, 3 -- 4"), ("SG", cycle), ("AG", cycle):
        yield known(f"... its {name}", Graph(expected), CLASSES[name][0](dag, condition="s"))


def definitions() -> Iterator[Claim]:
    yield stated(
        "k -> j <- h, j -> i: k and h are separated given i",
        False,
        is_separated(Graph("k -> j <- h, j -> i"), "k", "h", given="i"),
        f"{STAND_IN} The slide writes ant(i) for an(i).",
    )
    yield slip(
        "the collider that is no ribbon once h -> j is added, with i -- k",
        "h -> i <- j",
        ["h -> i <-> j"],
        [
            collider
            for collider in ("h -> i <- j", "h -> i <-> j")
            if is_ribbonless(Graph(f"{collider}, i -- k, h -> j"))
        ],
        "The third case of the definition repeats the collider of the second.",
    )
    g = Graph("a -> b -> a, a <-> b <-> a, a -- b -- a")
    edges = len(g.directed) + len(g.bidirected) + len(g.undirected)
    yield stated("the most edges between two vertices", 4, edges)


def stability() -> Iterator[Claim]:
    dags = list(random_dags(8, 30, density=0.3))
    for name, (construct, is_in_class) in CLASSES.items():
        cases = [(dag, construct(dag, HIDDEN, GIVEN)) for dag in dags]
        yield theorem(f"α_{name} gives an {name}", (is_in_class(g) for _, g in cases))
        yield theorem(
            "... with the marginal and conditional independence model",
            (
                IndependenceModel(g) == IndependenceModel(dag).marginalize(HIDDEN).condition(GIVEN)
                for dag, g in cases
            ),
        )
        yield theorem(
            "... in two steps as in one",
            (construct(construct(dag, 5, 7), 6, 8) == g for dag, g in cases),
        )
        yield theorem(
            "... and a DAG built from the result alone gives it back",
            (construct(generating_dag(g)) == g for _, g in cases),
        )
    g = Graph("a -> b, b -> a, a <-> b")
    yield unchecked(
        f"the RGs are the exact image of α_RG: some DAG gives the RG {g}",
        True,
        generating_dag(g) is not None,
        "The claim holds if α_RG may start from any RG, and not if it must start from a DAG.",
    )
    lines = [skeleton(dag) for dag in dags]
    arcs = [Graph(vertices=dag.vertices, bidirected=dag.directed) for dag in dags]
    yield theorem(
        "undirected graphs are stable",
        (
            not (h.directed or h.bidirected)
            for h in (ancestral_graph(g, HIDDEN, GIVEN) for g in lines)
        ),
    )
    yield theorem(
        "bidirected graphs are stable",
        (
            not (h.directed or h.undirected)
            for h in (ancestral_graph(g, HIDDEN, GIVEN) for g in arcs)
        ),
    )

    def is_faithful(dag: Graph) -> bool:
        model, g = GaussianModel(dag), ribbonless_graph(dag, HIDDEN, GIVEN)
        point = model.sample_point(0)
        return all(
            holds(Statement(s.a, s.b, [*s.given, *GIVEN]), model, point)
            == is_separated(g, s.a, s.b, s.given)
            for s in elementary_statements(g.vertices)
        )

    yield theorem("an RG has a faithful distribution", map(is_faithful, dags[:10]))
    maximal = [maximal_ancestral_graph(dag, HIDDEN, 7) for dag in dags]
    yield theorem(
        "a Gaussian maximal AG has as many dimensions as vertices and edges: it is identified",
        (
            GaussianModel(g).parametrization().jacobian_rank()
            == len(g.vertices) + len(skeleton(g).undirected)
            for g in maximal
        ),
        "The rank shows local identification; the rest is in Richardson and Spirtes (2002).",
    )


def examples() -> Iterator[Claim]:
    dag = Graph("1 -> 2 -> 3 -> 4, 2 <- u -> 4")
    ancestral = Graph("1 -> 2 -> 3 -> 4, 1 -> 4, 2 -> 4")
    for name, expected in ("RG", VERMA), ("SG", VERMA), ("AG", ancestral):
        yield known(f"{dag}, M = u: its {name}", expected, CLASSES[name][0](dag, "u"), STAND_IN)
    yield known("... the SG is ancestral", False, bool(is_ancestral(VERMA)))

    dag = Graph(
        "3 -> {1 2}, 5 -> 4, 6 -> {2 5}, 9 -> {7 8}, 10 -> 8, 11 -> {5 7 9 10}, 12 -> 1,"
        "13 -> {10 12}, 15 -> {1 14}, 16 -> {12 14}"
    )
    summary = "2 <-> 1 <-> 14 <-> 12, 9 -- 11 -> {2 10}, {9 10} -> 8, 13 -> {10 12}, 12 -> 1"
    for name, expected in ("RG", f"{summary}, 11 -> 9"), ("SG", summary), ("AG", summary):
        found = CLASSES[name][0](dag, [3, 5, 6, 15, 16], [4, 7])
        yield known(f"the example in the manual of ggm: its {name}", Graph(expected), found)
    g = Graph("1 <-> 2 <-> 3 <-> 4, 2 -> 4, 3 -> 1")
    yield known(f"{g}, made maximal", Graph(f"{g}, 1 <-> 4"), maximal_ancestral_graph(g))


def distortion() -> Iterator[Claim]:
    g = Graph("3 -> 2 -> 1, 3 -> 1")
    yield stated(
        f"{g}, M = 3: 2 -> 1 is distorted; the SG shows it; the AG shows it",
        (True, True, False),
        tuple(
            map(
                bool,
                [
                    distortions(g, 3),
                    summary_graph(g, 3).bidirected,
                    ancestral_graph(g, 3).bidirected,
                ],
            )
        ),
    )
    slope = regression_coefficient(g, 1, 2, marginalize=3)
    beta, gamma, delta, error2, variance3 = map(
        slope.ring, ["l_2_1", "l_3_2", "l_3_1", "w_2_2", "w_3_3"]
    )
    formulas = {
        "β + δγ": beta + delta * gamma,
        "β + δγ Var(Y3)/Var(Y2)": beta
        + delta * gamma * variance3 / (gamma**2 * variance3 + error2),
    }
    yield slip(
        "... the slope of Y1 on Y2",
        "β + δγ",
        ["β + δγ Var(Y3)/Var(Y2)"],
        [text for text, formula in formulas.items() if formula == slope],
        "The talk's formula needs Y2 and Y3 to have equal variances.",
    )


SECTIONS = (dags_are_not_stable, definitions, stability, examples, distortion)
