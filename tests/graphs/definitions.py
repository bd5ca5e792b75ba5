"""Random graphs, and separation and the stable graphs straight from their definitions."""

from itertools import combinations, permutations

from algstat.graphs.graph import Graph


def subsets(items):
    return (s for size in range(len(items) + 1) for s in combinations(items, size))


def random_graph(rng, n, arrows=0.35, arcs=0.0, lines=0.0, back=0.0):
    order = rng.sample([str(v) for v in range(1, n + 1)], n)

    def some(chance):
        return [pair for pair in combinations(order, 2) if rng.random() < chance]

    return Graph(
        vertices=sorted(order),
        directed=some(arrows) + [(v, u) for u, v in some(back)],
        bidirected=some(arcs),
        undirected=some(lines),
    )


def random_roles(rng, g, hide=0.25, select=0.12):
    """Disjoint lists of vertices to marginalize and to condition on."""
    draws = {v: rng.random() for v in g.vertices}
    return [v for v in draws if draws[v] < hide], [v for v in draws if draws[v] > 1 - select]


def marked_edges(g):
    """(u, head at u, head at v, v) for each edge, in both directions."""
    edges = {(u, False, True, v) for u, v in g.directed}
    edges |= {(u, False, False, v) for u, v in g.undirected}
    edges |= {(u, True, True, v) for edge in g.bidirected for u, v in combinations(edge, 2)}
    return edges | {edge[::-1] for edge in edges}


def connected_by_a_path(g, a, b, given):
    edges, open_colliders = marked_edges(g), g.ancestors(given)

    def continues(path, head):
        v = path[-1]
        return v == b or any(
            continues([*path, w], head_at_w)
            for u, head_at_v, head_at_w, w in edges
            if u == v and w not in path
            if v == a or (v in open_colliders if head and head_at_v else v not in given)
        )

    return continues([a], False)


def separations(g, hidden=(), selected=()):
    """All (a, b, given) between single vertices that stay, by trying every path."""
    kept = sorted(set(g.observed) - {*hidden, *selected})
    return {
        (a, b, given)
        for a, b in combinations(kept, 2)
        for given in subsets([v for v in kept if v not in (a, b)])
        if not connected_by_a_path(g, a, b, {*given, *selected, *g.selected})
    }


def ribbonless_by_the_rules(g, hidden, selected):
    edges, above = marked_edges(g), g.ancestors(selected)
    while True:
        new = {
            (i, at_i, at_j, j)
            for (i, at_i, first, k), (middle, second, at_j, j) in permutations(edges, 2)
            if k == middle and i != j and k in (above if first and second else hidden)
        }
        if new <= edges:
            gone = {*hidden, *selected}
            return {edge for edge in edges if edge[0] not in gone and edge[3] not in gone}
        edges |= new


def ancestral_by_the_rules(summary):
    edges, above = marked_edges(summary), {v: summary.ancestors(v) for v in summary.vertices}
    while (
        new := {
            (j, at_j, True, i)
            for k, at_k, at_i, i in edges
            if at_k and at_i and k in above[i]
            for j, at_j, into_k, end in edges
            if end == k and into_k and j != i
        }
        - edges
    ):
        edges |= new | {edge[::-1] for edge in new}
    return {
        (j, at_j and j not in above[i], at_i and i not in above[j], i) for j, at_j, at_i, i in edges
    }
