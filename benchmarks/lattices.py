"""Markov and Graver bases beside 4ti2: `python -m benchmarks.lattices [SEED]`.

The cases are the stored ones that take 4ti2 half a second, and fresh ones drawn from the seed.
"""

import itertools
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np

from algstat import ToricModel
from algstat.algebra import graver_basis, markov_basis
from algstat.formats.fourti2 import read_4ti2, write_4ti2
from benchmarks.measure import header, row, summary, timed
from tests.support import reference

CAP = 15  # seconds for one run
BUDGET = 75  # seconds after which a table starts no further case
COUNTED = 0.5  # the least time of 4ti2 that counts towards the mean

# Rows, columns and largest entry of random matrices that take 4ti2 about a second or a few.
MARKOV_SHAPES = [(4, 16, 12), (5, 15, 6), (6, 17, 3), (7, 16, 3), (3, 22, 30), (9, 24, 1)]
CYCLE_STATES = [[2, 2, 3, 4], [2, 3, 3, 3], [2, 2, 2, 2, 3], [2, 2, 2, 2, 4], [2, 2, 3, 5]]
GRAVER_SHAPES = [(3, 10, 7), (4, 10, 4), (3, 8, 14), (5, 11, 2)]


def hierarchical(facets, states):
    model = ToricModel.hierarchical(facets, states)
    name = "".join(f"[{''.join(map(str, facet))}]" for facet in facets)
    return f"{name} on {'×'.join(map(str, states))}", model.matrix, model.family.symmetries()


def random_matrix(rng, height, width, largest):
    matrix = rng.integers(0, largest + 1, (height, width))
    matrix[0] = 1
    return f"random {height}×{width}, entries to {largest}", matrix, ()


def random_model(rng):
    """A cycle through the variables in a random order, on 48 to 64 cells."""
    states = rng.permutation(CYCLE_STATES[rng.integers(len(CYCLE_STATES))]).tolist()
    cycle = rng.permutation(len(states)).tolist()
    return hierarchical(list(itertools.pairwise([*cycle, cycle[0]])), states)


def markov_cases(rng):
    for case in reference("toric"):
        if case["seconds"] >= COUNTED and "matrix" in case:
            yield case["id"].removeprefix("toric-"), np.array(case["matrix"]), ()
        elif case["seconds"] >= COUNTED:
            yield hierarchical(case["facets"], case["states"])
    for shape in MARKOV_SHAPES:
        yield random_matrix(rng, *shape)
        yield random_model(rng)


def graver_cases(rng):
    yield hierarchical([[0, 1], [0, 2], [1, 2]], [3, 3, 4])
    yield hierarchical([[0], [1]], [5, 6])
    for shape in GRAVER_SHAPES:
        yield random_matrix(rng, *shape)


def peer(kind, matrix, *options):
    """The CPU seconds and the basis of 4ti2; None twice if it passes the cap."""
    with tempfile.TemporaryDirectory() as folder:
        write_4ti2(matrix, Path(folder, "a.mat"))
        before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
        command = [f"4ti2-{kind}", "-q", *options, "a"]
        try:
            subprocess.run(command, cwd=folder, check=True, timeout=CAP, capture_output=True)
        except subprocess.TimeoutExpired:
            return None, None
        seconds = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before
        return seconds, read_4ti2(Path(folder, f"a.{kind[:3]}"))


def invariant(kind, matrix, moves):
    """A Graver basis is unique up to signs; a minimal Markov basis has unique multidegrees."""
    if kind == "graver":
        return {max(tuple(move), tuple(-move)) for move in moves}
    return Counter(map(tuple, np.maximum(moves, 0) @ matrix.T))


def table(kind, function, cases, *options):
    """Time each case. With `options`, 4ti2 is run a second time, with them."""
    function([[1, 2, 3]])
    variant = [f"4ti2 {' '.join(options)}"] if options else []
    columns = "moves", "wall s", "CPU s", "MB", "4ti2 CPU s", "ratio", *variant
    header(f"{kind.capitalize()} bases", "case", *columns)
    ratios, variant_ratios, start = [], [], time.monotonic()
    for name, matrix, symmetries in cases:
        if time.monotonic() - start > BUDGET:
            print("\nThe remaining cases were left out for lack of time.")
            break
        try:
            ours = timed(lambda a=matrix, s=symmetries: function(a, symmetries=s, timeout=CAP))
        except TimeoutError:
            row(
                name,
                None,
                f"over {CAP}",
                None,
                None,
                peer(kind, matrix)[0],
                None,
                *[None] * len(variant),
            )
            continue
        seconds, theirs = peer(kind, matrix)
        assert not (matrix @ ours.value.T).any(), name
        ratio, second = None, [None] * len(variant)
        if theirs is not None:
            assert invariant(kind, matrix, ours.value) == invariant(kind, matrix, theirs), name
            ratio, second = seconds / ours.cpu, [peer(kind, matrix, *options)[0] for _ in variant]
            if seconds >= COUNTED:
                ratios.append(ratio)
                variant_ratios += [other / ours.cpu for other in second if other]
        shown = seconds if theirs is not None else f"over {CAP} (wall)"
        row(name, len(ours.value), ours.wall, ours.cpu, ours.megabytes, shown, ratio, *second)
    summary(f"Beside 4ti2-{kind}, where it takes {COUNTED} s or more", ratios)
    summary(f"Beside 4ti2-{kind} {' '.join(options)}, on the same cases", variant_ratios)


def main(seed=0):
    rng = np.random.default_rng(seed)
    # By default 4ti2-markov uses integers of any size; with machine words it is quicker.
    table("markov", markov_basis, markov_cases(rng), "-p", "64")
    table("graver", graver_basis, graver_cases(rng))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
