"""Vanishing ideals beside Macaulay2's GraphicalModels and an expert's saturation in Singular."""

import re

from algstat import DiscreteModel, GaussianModel
from benchmarks import peers
from benchmarks.measure import header, row, summary, timed
from tests.support import graph_of, reference

MACAULAY2_CAP = 10
SINGULAR_CAP = 30


def model_of(case):
    graph = graph_of(case)
    if case["kind"] == "gaussian":
        return GaussianModel(graph)
    return DiscreteModel(graph, case["states"])


def warm_up():
    """Load every kernel, so that start-up is left out on our side too."""
    for case in reference("ideals")[::4] + reference("hard")[3:5]:
        model_of(case).vanishing_ideal().degree()


def ours(case):
    """The timing of a case whose answer is the stored one."""
    timing = timed(lambda: model_of(case).vanishing_ideal())
    ideal, expected = timing.value, case["vanishing"]
    assert (ideal.codimension(), ideal.degree()) == (expected["codim"], expected["degree"])
    by_degree = {str(d): count for d, count in ideal.generators_by_degree().items()}
    assert by_degree == expected["generators_by_degree"], case["id"]
    return timing


def is_dag(case):
    return "-dag-" in case["id"]


def graphical_models_script(case):
    """What a user of GraphicalModels types; None where the package has no such command."""
    if is_dag(case):
        return peers.stock_script(case)
    if case["kind"] == "discrete" or case["latent"] or "-cyclic-" in case["id"]:
        return None
    number = {v: i + 1 for i, v in enumerate(case["vertices"])}

    def graph(kind, constructor):
        edges = ",".join(f"{{{number[u]},{number[v]}}}" for u, v in case[kind])
        return f'{constructor}(toList(1..{len(number)}),{{{edges}}},EntryMode=>"edges")'

    g = graph("undirected", "graph")
    if not case["undirected"]:
        g = f"mixedGraph({graph('directed', 'digraph')},{graph('bidirected', 'bigraph')})"
    return (
        f'needsPackage "GraphicalModels"; R=gaussianRing {g}; t=cpuTime();'
        'I=gaussianVanishingIdeal R; print("SECONDS "|toString(cpuTime()-t));'
    )


def graphical_models(case):
    """CPU seconds, or the cap. Its codimension and degree must be the stored ones."""
    script = graphical_models_script(case) + 'print("ANSWER "|codim I|" "|degree I);'
    output = peers.macaulay2(script, MACAULAY2_CAP)
    if output is None:
        return MACAULAY2_CAP
    answer = re.search(r"ANSWER (\d+) (\d+)", output)
    assert answer, output
    assert tuple(map(int, answer.groups())) == tuple(case["vanishing"].values())[:2], case["id"]
    return peers.seconds_in(output)


def beside_macaulay2(cases):
    header("Beside GraphicalModels", "case", "wall s", "CPU s", "MB", "Macaulay2 s", "ratio")
    slow, ratios = [], []
    for case in filter(graphical_models_script, cases):
        theirs, timing = graphical_models(case), ours(case)
        if theirs >= 0.1:
            ratios.append(theirs / timing.wall)
            slow += ratios[-1:] if theirs >= 1 else []
            shown = f"> {theirs}" if theirs == MACAULAY2_CAP else theirs
            row(case["id"], timing.wall, timing.cpu, timing.megabytes, shown, ratios[-1])
    summary("Where Macaulay2 takes 1 s or more", slow)
    summary("Where it takes 0.1 s or more", ratios)


def beside_singular(cases):
    header("Beside the expert's Singular", "case", "wall s", "CPU s", "MB", "Singular s", "ratio")
    wall, cpu, easy = [], [], []
    for case in filter(is_dag, cases):
        theirs, timing = peers.expert_singular(case, SINGULAR_CAP), ours(case)
        theirs = SINGULAR_CAP if theirs is None else max(theirs, 0.001)  # its clock ticks in ms
        if theirs < 0.5:
            easy.append(theirs / timing.wall)
            continue
        wall.append(theirs / timing.wall)
        cpu.append(theirs / timing.cpu)
        row(case["id"], timing.wall, timing.cpu, timing.megabytes, theirs, wall[-1])
    summary("Where Singular takes 0.5 s or more, by wall time", wall)
    summary("The same by CPU time", cpu)
    summary("Where it takes less", easy)


def main():
    warm_up()
    beside_singular(reference("ideals") + reference("hard"))
    beside_macaulay2(reference("ideals"))
