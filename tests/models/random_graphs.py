"""Seeded random graphs of each class that has a Gaussian model."""

import random
from itertools import combinations

from algstat import Graph

CLASSES = ("dag", "undirected", "admg", "cyclic", "summary", "latent")


def random_graph(kind, n, seed, density=0.45):
    """A graph on n observed vertices, whose labels are in no topological order."""
    rng = random.Random(f"{kind} {n} {seed}")
    order = rng.sample([str(i + 1) for i in range(n)], n)

    def some(pairs, share=1.0):
        return [pair for pair in pairs if rng.random() < density * share]

    pairs = list(combinations(order, 2))
    fields = {"directed": some(pairs)}
    if kind == "undirected":
        fields = {"undirected": some(pairs, 1.3)}
    if kind in ("admg", "cyclic"):
        fields["bidirected"] = some(pairs, 0.7 if kind == "admg" else 0.3)
    if kind == "cyclic":
        fields["directed"] = some(pairs, 0.7) + some([pair[::-1] for pair in pairs], 0.7)
    if kind == "summary":
        top = order[: max(2, n - 2)]
        fields["undirected"] = some(combinations(top, 2), 1.5)
        fields["directed"] = [edge for edge in fields["directed"] if edge[1] not in top]
        fields["bidirected"] = some(combinations(order[len(top) :], 2), 1.5)
    if kind == "latent":
        fields["latent"] = ["h", "k"]
        fields["directed"] = some(pairs, 0.5) + some([("h", "k")])
        fields["directed"] += some([(u, v) for u in "hk" for v in order], 1.2)
    return Graph(vertices={*order, *fields.get("latent", ())}, **fields)
