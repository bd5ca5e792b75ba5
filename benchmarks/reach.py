"""Whole families of DAGs: how many cases finish in a given time, for us and for each peer.

Each time is kept in `benchmarks/results/`, so a run that is stopped goes on where it was. Delete
that folder to measure afresh.
"""

import json
import random
from itertools import combinations
from pathlib import Path

from algstat import Graph, TimeLimitError
from algstat.census import run_census
from algstat.graphs import all_dags
from benchmarks import peers
from benchmarks.ideals import model_of, warm_up
from benchmarks.measure import header, row, timed

RESULTS = Path(__file__).parent / "results"
PLOT = Path(__file__).parent.parent / "docs" / "reach.png"


def case_of(graph, kind):
    states = dict.fromkeys(graph.vertices, 2)
    return {
        "kind": kind,
        "vertices": graph.vertices,
        "directed": sorted(graph.directed),
        "states": states,
    }


def random_dags(seed=2027):
    rng, pairs = random.Random(seed), list(combinations(range(1, 8), 2))
    for _ in range(100):
        edges = [pair for pair in pairs if rng.random() < 0.5]
        yield case_of(Graph(vertices=range(1, 8), directed=edges), "gaussian")


def binary_networks():
    return (case_of(g, "discrete") for g in all_dags(5, labelled=False) if len(g.directed) < 10)


FAMILIES = {
    "100 random Gaussian DAGs on 7 vertices": (random_dags, 60),
    "301 networks on 5 binary variables": (binary_networks, 120),
}


def algstat(case, cap):
    try:
        timing = timed(lambda: model_of(case).vanishing_ideal(timeout=cap))
    except TimeLimitError:
        return {"seconds": None}
    answer = [timing.value.codimension(), timing.value.degree()]
    return {
        "seconds": timing.wall,
        "cpu": timing.cpu,
        "megabytes": timing.megabytes,
        "answer": answer,
    }


def singular(case, cap):
    output = peers.singular(
        peers.expert_script_for(case) + '"ANSWER",nvars(basering)-dim(J),mult(J);', cap
    )
    answer = output and list(map(int, output.split("ANSWER")[1].split()[:2]))
    return {"seconds": peers.seconds_in(output), "answer": answer}


def macaulay2(case, cap):
    return {"seconds": peers.seconds_in(peers.macaulay2(peers.stock_script(case), cap))}


def measure(family, program, cap):
    """The results of one program on each case. A case that failed a lower cap is run again."""
    cases = list(FAMILIES[family][0]())
    RESULTS.mkdir(exist_ok=True)
    with open(RESULTS / f"{FAMILIES[family][0].__name__}-{program.__name__}.jsonl", "a+") as file:
        file.seek(0)
        known = {result["case"]: result for result in map(json.loads, file)}
        for k, case in enumerate(cases):
            if k not in known or (known[k]["seconds"] is None and known[k]["cap"] < cap):
                known[k] = {"case": k, "cap": cap, **program(case, cap)}
                print(json.dumps(known[k]), file=file, flush=True)
    return [known[k] for k in range(len(cases))]


def finished(results):
    return sorted(result["seconds"] for result in results if result["seconds"] is not None)


def plot(curves):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 3.8), layout="constrained")
    for axes, (family, programs) in zip(figure.subplots(1, 2), curves.items(), strict=True):
        for name, results in programs.items():
            times = [max(t, 1e-3) for t in finished(results)]
            cap = min(
                (r["cap"] for r in results if r["seconds"] is None), default=FAMILIES[family][1]
            )
            times = [t for t in times if t <= cap]
            axes.step(
                [1e-3, *times, cap], [*range(len(times) + 1), len(times)], where="post", label=name
            )
        axes.set(
            xscale="log", title=family, xlabel="seconds for each case", ylabel="cases finished"
        )
        axes.grid(alpha=0.3)
        axes.legend(loc="lower right")
    figure.savefig(PLOT, dpi=110)


def six_vertex_census():
    timing = timed(lambda: run_census(all_dags(6, labelled=False, up_to_equivalence=True)))
    table = timing.value
    print(f"\nGaussian DAGs on 6 vertices: {table.status.value_counts().to_dict()}")
    print(f"{timing.wall:.0f} s in all; I_glob = I_G for {table.global_is_vanishing.sum()}")


def main(singular_cap=None, macaulay2_cap=3):
    warm_up()
    header("Whole families", "family", "program", "cap s", "finished", "their total s", "slowest s")
    curves = {}
    for family, (_, cap) in FAMILIES.items():
        caps = {algstat: cap, singular: singular_cap or cap, macaulay2: macaulay2_cap}
        results = {program: measure(family, program, cap) for program, cap in caps.items()}
        for program, cap in caps.items():
            times = finished(results[program])
            row(family, program.__name__, cap, len(times), sum(times), max(times, default=None))
        for ours, theirs in zip(results[algstat], results[singular], strict=True):
            assert (
                None in (ours["seconds"], theirs["seconds"]) or ours["answer"] == theirs["answer"]
            )
        names = "algstat", "an expert's Singular", "GraphicalModels"
        curves[family] = dict(zip(names, results.values(), strict=True))
    plot(curves)
    six_vertex_census()
