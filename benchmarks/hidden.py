"""Hidden variables: Verma polynomials, intrinsic sets, and constraints of large sparse graphs.

No other program lists these constraints, so the answers are checked against known figures. The
prime ideal runs beside Singular, which is given our equations and denominators.
"""

import shutil
from itertools import combinations

from algstat import DiscreteModel, Graph
from algstat.graphs import intrinsic_sets
from algstat.ideals import verma_polynomials
from benchmarks import peers
from benchmarks.measure import header, row, timed

VERMA = "1 -> 2 -> 3 -> 4, 2 <-> 4"


def polynomials():
    return [(f.degree, len(f)) for f in verma_polynomials(Graph(VERMA))]


def prime_ideal():
    I = DiscreteModel(VERMA).vanishing_ideal()
    return I.codimension(), I.degree(), I.generators_by_degree()


def complete_bidirected(n):
    return len(intrinsic_sets(Graph(bidirected=combinations(range(n), 2))))


def verma_chain(n):
    """Verma graphs in a row: each has 11 parameters, and one more for its link to the last."""
    arrows = [(i, i + 1) for i in range(1, n)]
    model = DiscreteModel(Graph(directed=arrows, bidirected=[(i, i + 2) for i in range(2, n, 4)]))
    return model.dimension(), [c.degree for c in model.constraints() if c.kind == "verma"]


def singular_saturation(model):
    """CPU seconds, codimension and degree from Singular, modulo a prime; None past the cap."""
    names = ",".join(model.ring.names)
    lines = [peers.singular_ring(names)]
    for stage in model.family.stages():
        lines.append(f"J=J,{','.join(map(str, stage.equations))};")
        lines += (peers.saturation(names, f) for f in stage.denominators)
    lines += [peers.FINISH, '"ANSWER",nvars(R)-dim(J),mult(J);']
    out = peers.singular("\n".join(lines))
    return out and (peers.seconds_in(out), *map(int, out.split("ANSWER")[1].split()[:2]))


def main():
    verma_polynomials(Graph(VERMA + ", 1 -> 3"))
    DiscreteModel("1 <-> 2 <-> 3 <-> 4").vanishing_ideal()
    header("Hidden variables", "task", "target (s)", "wall (s)", "CPU (s)", "MB")
    for task, target, work, expected in [
        ("Verma polynomials", 0.05, polynomials, [(4, 662)] * 2),
        ("Verma prime ideal", 2, prime_ideal, (4, 27, {2: 2, 4: 10, 5: 4, 6: 1})),
        ("intrinsic sets, 8 vertices", 0.1, lambda: complete_bidirected(8), 2**8 - 1),
        ("intrinsic sets, 14 vertices", None, lambda: complete_bidirected(14), 2**14 - 1),
        ("constraints, 100 vertices", 2, lambda: verma_chain(100), (299, [4] * 25)),
        ("constraints, 1,000 vertices", None, lambda: verma_chain(1000), (2999, [4] * 250)),
    ]:
        timing = timed(work)
        assert timing.value == expected, (task, timing.value)
        row(task, target, timing.wall, timing.cpu, timing.megabytes)
    if shutil.which("Singular"):
        seconds, *answer = singular_saturation(DiscreteModel(VERMA)) or (None,)
        assert seconds is None or answer == [4, 27], answer
        row("Verma prime ideal, Singular", None, None, seconds, None)


if __name__ == "__main__":
    main()
