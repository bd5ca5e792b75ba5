"""Random inputs for the wide benchmark. Each takes a random generator and a size."""

from itertools import combinations, pairwise
from pathlib import Path

import numpy as np

from algstat import DiscreteModel, GaussianModel, Graph, Ideal, RationalMap, Ring, ToricModel
from algstat.formats import to_dagitty, to_dot, write_4ti2
from algstat.graphs import maximal_ancestral_graph, moralize

WINDOW = 6  # edges are short, so that districts and cliques stay small as a graph grows


def dag(rng, n):
    """Vertices 1 to n in order, each with one or two parents shortly before it."""
    near = {v: range(max(1, v - WINDOW), v) for v in range(2, n + 1)}
    return Graph(directed=[(u, v) for v in near for u in rng.choices(near[v], k=2)])


def admg(rng, n):
    """A DAG with one bidirected edge in each run of four vertices."""
    runs = (range(v, v + 4) for v in range(1, n - 2, 4))
    return dag(rng, n).replace(bidirected=[rng.sample(run, 2) for run in runs])


def bow_free(rng, n):
    g = admg(rng, n)
    return g.replace(directed=[edge for edge in g.directed if frozenset(edge) not in g.bidirected])


def hidden_dag(rng, n):
    g = dag(rng, n)
    return g.replace(latent=rng.sample(g.vertices[1:-1], n // 4))


def selected_dag(rng, n):
    g = hidden_dag(rng, n)
    return g.replace(selected=g.observed[n // 8])


def mag(rng, n):
    return maximal_ancestral_graph(hidden_dag(rng, n))


def undirected(rng, n):
    return moralize(dag(rng, n))


def ring_graph(rng, n):
    order = rng.sample(range(1, n + 1), n)
    return Graph(undirected=pairwise([*order, order[0]]))


def one_district(rng, n):
    g = dag(rng, n)
    return g.replace(bidirected=pairwise(g.vertices))


def one_factor(rng, n):
    return Graph(directed=[("h", v) for v in rng.sample(range(10 * n), n)], latent="h")


def instrument(rng, states):
    return DiscreteModel("z -> x -> y, x <-> y", {"z": states})


def trial(rng, states):
    """The instrument's graph, and counts too even to violate its inequalities."""
    counts = [rng.randrange(90, 110) for _ in range(4 * states)]
    return instrument(rng, states).graph, np.reshape(counts, (2, 2, states))


def gaussian(graphs):
    return lambda rng, n: GaussianModel(graphs(rng, n))


def discrete(graphs):
    return lambda rng, n: DiscreteModel(graphs(rng, n))


def latent_classes(rng, n):
    return DiscreteModel(one_factor(rng, n), {"h": 2})


def no_three_way(rng, states):
    return ToricModel.hierarchical(list(combinations(range(3), 2)), rng.sample([3, 2, states], 3))


def then(inputs, step):
    """The inputs after a step that is not timed."""
    return lambda rng, n: step(inputs(rng, n))


def simulated(models, cases=None, vertices=None):
    """A model with its data. The size is the number of cases, or else that of the vertices."""

    def draw(rng, n):
        model = models(rng, vertices or n)
        return model, model.simulate(cases or n, rng.randrange(2**31))

    return draw


def table(rng, n):
    """Positive counts for n binary variables."""
    return np.random.default_rng(rng.randrange(2**31)).integers(1, 100, [2] * n)


def matrix(rng, columns):
    return [[1] * columns] + [[rng.randrange(4) for _ in range(columns)] for _ in range(3)]


def polynomial(rng, terms):
    ring = Ring([f"x{i}" for i in range(20)])
    monomials = ("*".join(rng.choices(ring.names, k=6)) for _ in range(terms))
    return ring(" + ".join(f"{rng.randrange(1, 100)}*{monomial}" for monomial in monomials))


def quadrics(rng, n):
    """An inhomogeneous ideal of 2^n points, or fewer."""
    ring = Ring([f"x{i}" for i in range(n)])
    xs = ring.variables
    return Ideal([x**2 + ring.sum(rng.randrange(-5, 6) * y for y in xs) + 1 for x in xs])


def minors(rng, columns):
    """The 2 x 2 minors of a matrix of unknowns with three rows, as a user would type them."""
    ring = Ring(rng.sample([f"{r}{j}" for r in "abc" for j in range(columns)], 3 * columns))
    pairs = [(rs, js) for rs in combinations("abc", 2) for js in combinations(range(columns), 2)]
    return Ideal([ring(f"{r}{i}*{s}{j} - {r}{j}*{s}{i}") for (r, s), (i, j) in pairs])


def curve(rng, degree):
    source = Ring(["t"])
    (t,) = source.variables
    images = [source.sum(rng.randrange(1, 9) * t**k for k in range(degree + 1)) for _ in "xy"]
    return RationalMap(source, Ring(["x", "y"]), images)


def _lavaan(g):
    return "\n".join(f"x{v} ~ x{u}" for u, v in g.edges("directed"))


def _bnlearn(g):
    return "".join(f"[{v}|{':'.join(g.parents_of[v])}]" for v in g.vertices).replace("|]", "]")


def _tetrad(g):
    edges = (f"{k}. {u} --> {v}" for k, (u, v) in enumerate(g.edges("directed"), 1))
    return "\n".join(["Graph Nodes:", ";".join(g.vertices), "", "Graph Edges:", *edges])


WRITERS = {
    "text": str,
    "DOT": to_dot,
    "dagitty": to_dagitty,
    "lavaan": _lavaan,
    "bnlearn": _bnlearn,
    "Tetrad": _tetrad,
}


def graph_file(graphs, format="text"):
    """Files are written to the working directory, which the benchmark makes a temporary one."""
    return then(graphs, lambda g: _saved("graph.txt", WRITERS[format](g)))


def data_files(samples):
    def save(sample):
        model, data = sample
        return _saved("graph.txt", str(model.graph)), _saved("data.csv", data.to_csv(index=False))

    return then(samples, save)


def matrix_file(rng, columns):
    write_4ti2(matrix(rng, columns), "design.mat")
    return "design.mat"


def _saved(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return name
