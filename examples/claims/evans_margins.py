"""Robin J. Evans, Graphs for margins of Bayesian networks (2014).

The five-vertex DAG, the instrumental inequality and the lemma on the triangle recur from
Constraints on marginalized DAGs and their uses, and are checked there.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, permutations

import networkx as nx

from algstat import AlgstatError, DiscreteModel, Graph
from algstat.graphs import (
    Different,
    Equivalent,
    IndependenceModel,
    all_mdags,
    canonical_dag,
    intervene,
    interventional_equivalence,
    latent_projection,
    mdag_equivalence,
    skeleton,
    split_hyperedge,
    to_admg,
)
from algstat.models import is_possible_support
from claims.claim import STAND_IN, Claim, known, stated, theorem
from claims.instances import (
    HYPER_EDGE,
    INSTRUMENT,
    TRIANGLE,
    random_dags,
    random_mdags,
    satisfies,
)

CLASS_SIZES = {
    "1, 2, 3": 1,
    "1 -> 2, 3": 3,
    "1 -> 2 -> 3": 5,
    "1 -> 2 <- 3": 6,
    "1 -> 2 -> 3, 2 <-> 3": 3,
    "2 <- 1 -> 3, 2 <-> 1 <-> 3": 1,
    "1 <-> 2 <-> 3 <-> 1": 1,
    "<->(1, 2, 3)": 26,
}
IMPOSSIBLE_SUPPORTS = {
    "1 -> 2 -> 3 -> 4, 3 <-> 1 <-> 4 <-> 2": ["0000", "0110", "1011"],
    "1 -> 2 -> 3 <- 4, 3 <-> 1 <-> 4 <-> 2": ["0000", "0101", "1010"],
    "1 -> 2, 3 -> 4, 1 <-> 3 <-> 2 <-> 4 <-> 1": ["0000", "0110", "1001"],
}


def projections() -> Iterator[Claim]:
    differ = isinstance(mdag_equivalence(HYPER_EDGE, TRIANGLE), Different)
    yield stated(
        "<->(1, 2, 3) and its three pairs: the same ADMG; different models",
        (True, True),
        (to_admg(HYPER_EDGE) == to_admg(TRIANGLE), differ),
    )
    cases = [(dag, latent_projection(dag, [5, 6])) for dag in random_dags(6, 20)]
    yield theorem(
        "the projection has the independences of the margin",
        (
            IndependenceModel(to_admg(g)) == IndependenceModel(dag).marginalize([5, 6])
            for dag, g in cases
        ),
    )
    yield theorem(
        "a DAG's margin satisfies the equations of the canonical DAG with the same projection",
        (
            satisfies(
                DiscreteModel(dag.replace(latent=[5, 6]), {5: 3, 6: 3}).sample_point(0),
                DiscreteModel(canonical_dag(g)),
            )
            and latent_projection(canonical_dag(g)) == g
            for dag, g in cases
        ),
        "That the two margins are equal sets is Evans's theorem; no instance can show it.",
    )
    yield theorem(
        "projection commutes with intervention",
        (
            latent_projection(intervene(dag, cut), [5, 6]) == intervene(g, cut)
            for dag, g in cases
            for size in (1, 2)
            for cut in combinations(g.vertices, size)
        ),
    )


def equivalences() -> Iterator[Claim]:
    for text in "Z <-> X -> Y, X <-> Y", "Z <-> X -> Y, X <-> Y, Z -> X":
        same = isinstance(mdag_equivalence(INSTRUMENT, Graph(text)), Equivalent)
        yield stated(f"{text} has the model of the instrument Z -> X -> Y, X <-> Y", True, same)
    yield theorem(
        "different skeletons give different models: only adjacent vertices can copy a coin alone",
        (
            is_possible_support(g, ["0000", "".join(str(int(v in pair)) for v in g.vertices)])
            == (frozenset(pair) in skeleton(g).undirected)
            for g in random_mdags(4, 10)
            for pair in combinations(g.vertices, 2)
        ),
    )
    complete = "1 -> 2 -> 3, 1 -> 3"
    g, h = Graph(f"{complete}, {HYPER_EDGE}"), Graph(f"{complete}, {TRIANGLE}")
    yield stated(
        f"{complete} with <->(1, 2, 3) or its pairs: equivalent, also after interventions",
        True,
        isinstance(interventional_equivalence(g, h), Equivalent),
        STAND_IN,
    )


def three_vertices() -> Iterator[Claim]:
    classes = list(all_mdags(3, labelled=False, up_to_equivalence=True))
    yield stated("classes of mDAGs on three vertices", 8, len(classes))
    yield known("... with labels", 21, len(list(all_mdags(3, up_to_equivalence=True))))
    yield known("... if edges are only split, never deleted", 15, _classes_by_splitting())
    sizes = Counter(
        text
        for g in all_mdags(3, labelled=False)
        for text in CLASS_SIZES
        if any(isinstance(mdag_equivalence(h, Graph(text)), Equivalent) for h in _relabelled(g))
    )
    for text, size in CLASS_SIZES.items():
        yield known(f"... unlabelled mDAGs in the class of {text}", size, sizes[text])


def four_vertices() -> Iterator[Claim]:
    for text, support in IMPOSSIBLE_SUPPORTS.items():
        model = DiscreteModel(text)
        yield stated(f"{text}: full dimension", 15, model.dimension(), STAND_IN)
        possible = is_possible_support(model, support)
        yield known(f"... saturated? Some law has the support {' '.join(support)}", False, possible)


def _relabelled(g: Graph) -> Iterator[Graph]:
    for names in permutations("123"):
        yield Graph(str(g).translate(str.maketrans("123", "".join(names))))


def _classes_by_splitting() -> int:
    joined = nx.Graph()
    for g in all_mdags(3, labelled=False):
        joined.add_edges_from((g, h) for h in _relabelled(g))
        for edge in g.bidirected:
            for part in [*combinations(edge, 1), *combinations(edge, 2)]:
                with suppress(AlgstatError):  # a split that could change the model is refused
                    joined.add_edge(g, split_hyperedge(g, part, edge - set(part)))
    return nx.number_connected_components(joined)


SECTIONS = (projections, equivalences, three_vertices, four_vertices)
