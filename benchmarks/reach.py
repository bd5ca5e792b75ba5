"""Whole families of DAGs: how many cases finish in a given time, for us and for each peer.

Each time is kept in `benchmarks/results/`, so a run that is stopped goes on where it was. Delete
that folder to measure afresh.
"""

import json
import random
from contextlib import suppress
from itertools import combinations
from pathlib import Path

from algstat import Graph, TimeLimitError
from algstat.census import run_census
from algstat.graphs import all_dags
from benchmarks import peers
from benchmarks.ideals import model_of, warm_up
from benchmarks.measure import header, row, summary, timed

RESULTS = Path(__file__).parent / "results"
PLOT = Path(__file__).parent.parent / "docs" / "images" / "reach.png"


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


def algstat(case, cap):
    def work():
        with suppress(TimeLimitError):
            return model_of(case).vanishing_ideal(timeout=cap)

    timing = timed(work)
    if timing.value is None:
        return {"seconds": None, "megabytes": timing.megabytes}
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


NAMES = {algstat: "algstat", singular: "an expert's Singular", macaulay2: "GraphicalModels"}

# The cap on each case, in seconds. The peers' are lower where the whole would take hours.
FAMILIES = {
    "100 random Gaussian DAGs on 7 vertices": (
        random_dags,
        {algstat: 60, singular: 8, macaulay2: 3},
    ),
    "301 networks on 5 binary variables": (binary_networks, {algstat: 120, singular: 120}),
}


def measure(family, program, cap):
    """The results of one program on each case. A case that failed a lower cap is run again."""
    cases = list(family())
    RESULTS.mkdir(exist_ok=True)
    with open(RESULTS / f"{family.__name__}-{program.__name__}.jsonl", "a+") as file:
        file.seek(0)
        known = {result["case"]: result for result in map(json.loads, file)}
        for k, case in enumerate(cases):
            if k not in known or (known[k]["seconds"] is None and known[k]["cap"] < cap):
                known[k] = {"case": k, "cap": cap, **program(case, cap)}
                print(json.dumps(known[k]), file=file, flush=True)
    return [known[k] for k in range(len(cases))]


def finished(results):
    return sorted(result["seconds"] for result in results if result["seconds"] is not None)


def peak(results):
    return max(result.get("megabytes", 0) for result in results) or None


def plot(curves):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 3.8), layout="constrained")
    for axes, (title, results) in zip(figure.subplots(1, 2), curves.items(), strict=True):
        for program, cap in FAMILIES[title][1].items():
            times = [1e-3, *(max(t, 1e-3) for t in finished(results[program])), cap]
            counts = [*range(len(times) - 1), len(times) - 2]
            axes.step(times, counts, where="post", label=NAMES[program])
        axes.set(xscale="log", title=title, xlabel="seconds for each case", ylabel="cases finished")
        axes.grid(alpha=0.3)
        axes.legend(loc="center right")
    figure.savefig(PLOT, dpi=110)


def more_random_dags():
    """One hundred cases say little of the rare hard ones."""
    return (case for seed in range(1, 9) for case in random_dags(seed))


def rare_cases(cap=60):
    results = measure(more_random_dags, algstat, cap)
    times = finished(results)
    within = {limit: sum(t <= limit for t in times) for limit in (1, 10, cap)}
    print(f"\n{len(results)} more DAGs on 7 vertices, finished within so many seconds: {within}")
    print(f"at most {peak(results):,.0f} MB")


def six_vertex_census():
    timing = timed(lambda: run_census(all_dags(6, labelled=False, up_to_equivalence=True)))
    table = timing.value
    print(f"\nGaussian DAGs on 6 vertices: {table.status.value_counts().to_dict()}")
    print(f"{timing.wall:.0f} s in all; I_glob = I_G for {table.global_is_vanishing.sum()}")


def main():
    warm_up()
    header("Whole families", "family", "program", "cap s", "finished", "total s", "slowest s", "MB")
    curves, ratios = {}, {}
    for title, (family, caps) in FAMILIES.items():
        results = curves[title] = {each: measure(family, each, cap) for each, cap in caps.items()}
        for program, cap in caps.items():
            times = finished(results[program])
            costs = sum(times), max(times, default=None), peak(results[program])
            row(title, NAMES[program], cap, len(times), *costs)
        pairs = zip(results[algstat], results[singular], strict=True)
        both = [(ours, theirs) for ours, theirs in pairs if ours["seconds"] and theirs["answer"]]
        assert all(ours["answer"] == theirs["answer"] for ours, theirs in both)
        slow = [(ours, theirs) for ours, theirs in both if theirs["seconds"] >= 0.5]
        ratios[title] = [theirs["seconds"] / ours["seconds"] for ours, theirs in slow]
    for title, values in ratios.items():
        summary(f"{title}, where Singular finishes in 0.5 s or more", values)
    plot(curves)
    rare_cases()
    six_vertex_census()
