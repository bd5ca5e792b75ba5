"""Ribbonless, summary and ancestral graphs of random DAGs, beside the R package ggm.

ggm errs on some graphs, so it is not the judge: each of our answers must lie in its class and
agree with the DAG on random separations. The table says where ggm has the same edges.
"""

import random
import subprocess
from itertools import combinations

from algstat import Graph
from algstat.graphs import (
    ancestral_graph,
    is_ancestral,
    is_maximal,
    is_ribbonless,
    is_separated,
    is_summary,
    maximal_ancestral_graph,
    ribbonless_graph,
    separator,
    summary_graph,
)
from benchmarks.measure import header, row, summary, timed

CLASSES = {  # by the name of ggm's function
    "RG": (ribbonless_graph, is_ribbonless),
    "SG": (summary_graph, is_summary),
    "AG": (ancestral_graph, is_ancestral),
    "MAG": (maximal_ancestral_graph, lambda g: is_ancestral(g) and is_maximal(g)),
}
SIZES = (20, 40, 70, 100)
CAP_SECONDS = 60
REPEATS = 5


def random_case(n):
    """A DAG with two parents a vertex on average; a third hidden, and one in twenty selected."""
    rng = random.Random(n)
    order = rng.sample(range(1, n + 1), n)
    arrows = [pair for pair in combinations(order, 2) if rng.random() < 4 / (n - 1)]
    chosen = rng.sample(order, n // 3 + n // 20)
    return Graph(vertices=range(1, n + 1), directed=arrows), chosen[: n // 3], chosen[n // 3 :]


def ours(name, dag, hidden, given):
    """The graph, checked, and the mean timing of a run on a fresh copy of the DAG."""
    construct, in_class = CLASSES[name]
    copies = [dag.replace() for _ in range(REPEATS)]
    timing = timed(lambda: [construct(copy, hidden, given) for copy in copies])
    g, rng = timing.value[0], random.Random(0)
    assert in_class(g)
    marked = dag.replace(latent=hidden, selected=given)
    for _ in range(50):
        a, b, *c = rng.sample(g.vertices, rng.randint(2, 8))
        for condition in c, separator(marked, a, b) or ():
            assert is_separated(g, a, b, condition) == is_separated(marked, a, b, condition)
    return g, timing.cpu / REPEATS, timing.megabytes


def ggm(name, dag, hidden, given):
    """ggm's graph and CPU seconds, after a warm-up; None and the cap if it does not finish."""

    def vector(values):
        return f"c({','.join(map(str, values))})"

    n = len(dag.vertices)
    tails, heads = map(vector, zip(*dag.edges("directed"), strict=True))
    script = f"""
        suppressMessages(library(ggm))
        for (k in 1:3) {name}(unname(DAG(a ~ u, b ~ u + c, s ~ a + c)), M = 2, C = 5)
        a <- matrix(0, {n}, {n}, dimnames = list(1:{n}, 1:{n})); a[cbind({tails}, {heads})] <- 1
        t <- system.time(for (k in 1:{REPEATS}) g <- {name}(a, {vector(hidden)}, {vector(given)}))
        cat((t[[1]] + t[[2]]) / {REPEATS}, "\\n")
        at <- which(g > 0, arr.ind = TRUE)
        cat(paste(rownames(g)[at[, 1]], colnames(g)[at[, 2]], g[at]), sep = "\\n")
    """
    try:
        output = subprocess.check_output(
            ["Rscript", "-"], input=script, text=True, timeout=CAP_SECONDS
        )
    except subprocess.TimeoutExpired:
        return None, CAP_SECONDS / REPEATS
    seconds, *entries = output.strip().splitlines()
    cells = [(u, v, int(code)) for u, v, code in map(str.split, entries)]
    edges = {  # an entry is the sum of 1 for an arrow, 10 for a line and 100 for a bidirected edge
        kind: [(u, v) for u, v, code in cells if code // unit % 10]
        for kind, unit in (("directed", 1), ("undirected", 10), ("bidirected", 100))
    }
    kept = [v for v in range(1, n + 1) if v not in hidden + given]
    return Graph(vertices=kept, **edges), float(seconds)


def main():
    header("Stable mixed graphs", "vertices", "class", "ours (s)", "ggm (s)", "ratio", "same edges")
    ratios = []
    for n in SIZES:
        case = random_case(n)
        for name in CLASSES:
            g, seconds, _ = ours(name, *case)
            h, peer = ggm(name, *case)
            ratios.append(peer / seconds)
            agreement = "unfinished" if h is None else "yes" if g == h else "no"
            row(n, name, seconds, peer, ratios[-1], agreement)
    summary("ggm / ours", ratios)
    header("A sparse DAG with 1,000 vertices", "class", "edges", "ours (s)", "peak (MB)")
    case = random_case(1000)
    for name in CLASSES:
        g, seconds, megabytes = ours(name, *case)
        row(name, len(g.directed) + len(g.bidirected) + len(g.undirected), seconds, megabytes)


if __name__ == "__main__":
    main()
