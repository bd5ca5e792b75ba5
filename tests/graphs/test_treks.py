import random
from itertools import combinations, permutations

import pytest
from flint import nmod_mat

from algstat import AlgstatError, Graph
from algstat.graphs.independence.treks import trek_rank, trek_separator, vanishing_minors

PRIME = 2**61 - 1


def random_graph(rng, n):
    """Lines among the first vertices; arrows, cycles and bidirected edges into the others."""
    lined = rng.choice([0, 0, 3, n])
    pairs = list(combinations(range(n), 2))
    arrows = list(permutations(range(n), 2)) if rng.random() < 0.4 else pairs
    return Graph(
        vertices=range(n),
        undirected=[e for e in pairs if e[1] < lined and rng.random() < 0.5],
        directed=[e for e in arrows if e[1] >= lined and rng.random() < 0.3],
        bidirected=[e for e in pairs if e[0] >= lined and rng.random() < 0.15],
        latent=rng.sample(range(n), rng.randrange(2)),
    )


def generic_rank(g, rng):
    """The rank of each block of a random covariance matrix of the model."""
    n = len(g.vertices)
    B, K, W = (nmod_mat(n, n, PRIME) for _ in range(3))
    for i in range(n):
        B[i, i], K[i, i] = 1, rng.randrange(PRIME)
    for u, v in g.edges("directed"):
        B[int(u), int(v)] = rng.randrange(PRIME)
    for M, kind in (K, "undirected"), (W, "bidirected"):
        for u, v in g.edges(kind):
            M[int(u), int(v)] = M[int(v), int(u)] = rng.randrange(PRIME)
    sigma = B.inv().transpose() * (K.inv() + W) * B.inv()
    return lambda a, b: nmod_mat([[sigma[int(i), int(j)] for j in b] for i in a], PRIME).rank()


@pytest.mark.parametrize("seed", range(60))
def test_flows_give_the_ranks_of_a_generic_matrix(seed):
    rng = random.Random(seed)
    g = random_graph(rng, 8)
    rank = generic_rank(g, rng)
    for _ in range(15):
        a, b = (rng.sample(g.vertices, rng.randint(1, 6)) for _ in range(2))
        assert trek_rank(g, a, b) == rank(a, b)


@pytest.mark.parametrize("seed", range(60))
def test_least_vanishing_minors_equal_brute_force(seed):
    rng = random.Random(seed)
    g = random_graph(rng, 6)
    rank = generic_rank(g, rng)
    expected = [
        (a, b)
        for k in range(1, 7)
        for a, b in combinations(combinations(g.observed, k), 2)
        if rank(a, b) < k
        and all(rank(c, d) == k - 1 for c in combinations(a, k - 1) for d in combinations(b, k - 1))
    ]
    assert vanishing_minors(g) == expected
    assert vanishing_minors(g, 2) == [minor for minor in expected if len(minor[0]) <= 2]


@pytest.mark.parametrize(
    ("text", "side"),
    [("m -> {a b}, {c d} -> m", 0), ("{a b} -- m -- {c d}", 1), ("{a b} -> m -> {c d}", 2)],
)
def test_a_choke_point_is_found_on_its_side(text, side):
    separator = trek_separator(Graph(text), ["a", "b"], ["c", "d"])
    assert separator == tuple({"m"} if i == side else set() for i in range(3))


def test_one_factor_has_three_tetrads_for_four_indicators():
    g = Graph(directed=[("h", i) for i in range(14)], latent="h")
    assert len(vanishing_minors(g)) == 3 * 1001


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a -> c", "unknown vertex b"),
        ("a -- b <-> c", "b has both"),
        ("a, b [selected]", "as b is"),
    ],
)
def test_bad_input(text, message):
    with pytest.raises(AlgstatError, match=message):
        trek_rank(Graph(text), "a", "b")
