"""The counts are published: OEIS A003024, A003087 and A007984 for DAGs and their labelled classes,
Gillispie and Perlman (2001) for the unlabelled classes, Evans (2016) for mDAGs."""

from math import comb

import pytest

from algstat import AlgstatError
from algstat.errors import TooLargeError
from algstat.graphs import IndependenceModel, all_admgs, all_dags, all_mdags


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("listed", "n", "labelled", "up_to_equivalence", "count"),
    [
        (all_dags, 1, True, False, 1),
        (all_dags, 4, True, False, 543),
        (all_dags, 4, True, True, 185),
        (all_dags, 5, False, False, 302),
        (all_dags, 5, False, True, 142),
        (all_dags, 6, False, True, 2201),
        (all_admgs, 3, True, False, 200),
        (all_admgs, 4, True, True, 248),
        (all_mdags, 3, True, False, 225),
        (all_mdags, 3, False, False, 46),
        (all_mdags, 3, True, True, 21),
        (all_mdags, 3, False, True, 8),
        (all_mdags, 4, False, False, 2809),
        slow(all_dags, 5, True, True, 8782),
        slow(all_dags, 6, False, False, 5984),
        slow(all_admgs, 4, True, False, 34752),
        slow(all_mdags, 4, True, False, 61902),
    ],
)
def test_counts(listed, n, labelled, up_to_equivalence, count):
    graphs = list(listed(n, labelled=labelled, up_to_equivalence=up_to_equivalence))
    assert len(graphs) == len(set(graphs)) == count


@pytest.mark.parametrize(("n", "count"), [(3, 72), slow(4, 7296)])
def test_mdags_in_a_fixed_order(n, count):
    assert sum(all(u < v for u, v in g.directed) for g in all_mdags(n)) == count


@pytest.mark.parametrize(("n", "count"), [(4, 30), (5, 301)])
def test_the_networks_of_garcia_stillman_and_sturmfels(n, count):
    assert sum(len(g.directed) < comb(n, 2) for g in all_dags(n, labelled=False)) == count


@pytest.mark.parametrize(("n", "count"), [(3, 22), (4, 715)])
def test_the_admgs_of_foygel_draisma_and_drton(n, count):
    graphs = all_admgs(n, labelled=False)
    assert sum(len(g.directed) + len(g.bidirected) <= comb(n, 2) for g in graphs) == count


@pytest.mark.parametrize(("n", "count"), [(3, 11), slow(4, 248)])
def test_each_ordinary_model_is_listed_once(n, count):
    models = set(map(IndependenceModel, all_admgs(n)))
    assert len(models) == count
    assert models == set(map(IndependenceModel, all_admgs(n, up_to_equivalence=True)))


def test_listing_is_lazy_and_keeps_the_names():
    assert next(all_mdags(["e", "d", "c", "b", "a"])).vertices == ("e", "d", "c", "b", "a")
    assert len(next(all_dags(7)).vertices) == 7


def test_sizes_out_of_range_are_refused_at_the_call():
    for listed in all_dags, all_admgs, all_mdags:
        with pytest.raises(TooLargeError):
            listed(10**9)
        with pytest.raises(AlgstatError, match="at least one"):
            listed(0)
