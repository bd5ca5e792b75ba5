"""Each script is loaded in the real program, which must find the known invariants."""

import json
import string
import subprocess
from functools import cache

import pytest

from algstat import (
    AlgstatError,
    DiscreteModel,
    GaussianModel,
    Graph,
    Ideal,
    RationalMap,
    Ring,
    ToricModel,
    to_macaulay2,
    to_singular,
)
from algstat.formats import to_json, to_latex
from tests.support import needs

HEADLINE = GaussianModel("1 -> 4, 2 -> 4, 3 -> 4, 3 -> 5, 4 -> 5")
AWKWARD = [
    ["I", "R", "E"],
    ["if", "s", "p"],
    ['a"b', "x_1", "Größe"],
    ["01", "1", "o1"],
    ["x\nexit 1;", "*- -*", "\\"],
]


def chain(names):
    return Graph(vertices=names, directed=[names[:2], names[1:]])


def diagonal(names):
    """Distinct linear forms in all variables but the last, which any mix-up of names changes."""
    ring = Ring(names)
    *xs, last = ring.variables
    return Ideal([x - (10**20 + i) * last / 3 for i, x in enumerate(xs)]), len(xs), 1


@cache
def cases():
    """Things to export, each with its codimension and degree."""
    R = Ring("x y z")
    circle = RationalMap(Ring("t"), Ring("x y"), ["(1 - t^2)/(1 + t^2)", "2*t/(1 + t^2)"])
    verma = max(DiscreteModel("1 -> 2 -> 3 -> 4, 2 <-> 4").constraints(), key=lambda c: c.degree)
    return [
        (HEADLINE.vanishing_ideal(), 5, 5),
        (HEADLINE.ci_ideal("global"), 5, 6),
        (HEADLINE, 5, 5),
        *((GaussianModel(chain(names)).vanishing_ideal(), 1, 2) for names in AWKWARD),
        *((GaussianModel(chain(names)), 1, 2) for names in AWKWARD),
        *((DiscreteModel(chain(names)).constraints(), 2, 4) for names in AWKWARD),
        (GaussianModel("1 -- 2 -- 3 -- 4 -- 1"), 2, 9),
        (GaussianModel("h -> {1 2 3 4}, h [latent]"), 2, 4),
        (GaussianModel("1 -> 2").vanishing_ideal(), 0, 1),
        (DiscreteModel("1 -> 2 -> 3"), 2, 4),
        (DiscreteModel("1", states=3), 0, 1),
        (verma.polynomials[0], 1, 4),
        (ToricModel([[3, 2, 1, 0], [0, 1, 2, 3]]), 2, 3),
        (circle, 1, 2),
        (Ideal([R("(x - y + z + 1)^12")]), 1, 12),
        diagonal([*string.ascii_letters, "x1", "x2", "o1", "S2"]),
        diagonal(
            [
                *(name for names in AWKWARD for name in names),
                "x_2",
                "p_1",
                "q_1",
                "q_1_2",
                "vv_1",
                "vv(1)",
                "size",
                "QQ",
            ]
        ),
    ]


def run(command, script, folder):
    (folder / "script").write_text(script)
    done = subprocess.run(
        [*command, folder / "script"], capture_output=True, text=True, timeout=600, input=""
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


@needs("M2")
def test_macaulay2_finds_the_same_invariants(tmp_path):
    ask = 'print(toString codim I | " " | toString degree I);\n'
    script = "".join(to_macaulay2(value) + ask for value, _, _ in cases())
    assert run(["M2", "--script"], script, tmp_path) == [f"{c} {d}" for _, c, d in cases()]


@needs("Singular")
def test_singular_finds_the_same_invariants(tmp_path):
    ask = 'I = std(I); print(string(nvars(R) - dim(I)) + " " + string(mult(I))); kill R;\n'
    script = "option(noredefine);\n" + "".join(to_singular(value) + ask for value, _, _ in cases())
    assert run(["Singular", "-q"], script, tmp_path) == [f"{c} {d}" for _, c, d in cases()]


@needs("M2")
def test_the_variables_are_those_of_graphical_models(tmp_path):
    script = f"""needsPackage "GraphicalModels";
        {to_macaulay2(GaussianModel("a -> b -> c").vanishing_ideal())}
        J = gaussianVanishingIdeal gaussianRing digraph {{{{a, b}}, {{b, c}}}};
        print(sub(I, ring J) == J);
        {to_macaulay2(DiscreteModel("1 -> 2 -> 3", {1: 3}).vanishing_ideal())}
        J = conditionalIndependenceIdeal(markovRing(3, 2, 2), {{{{{{1}}, {{3}}, {{2}}}}}});
        print(sub(I, ring J) == J);
    """
    assert run(["M2", "--script"], script, tmp_path)[-2:] == ["true", "true"]


@needs("M2")
def test_what_macaulay2_prints_is_read_back(tmp_path):
    for model in GaussianModel(chain(["if", "b", "3"])), DiscreteModel("1 -> 2 -> 3"):
        ideal = model.vanishing_ideal()
        script = to_macaulay2(ideal) + "scan(I_*, f -> print toString f);"
        printed = run(["M2", "--script"], script, tmp_path)
        assert list(map(model.ring, printed)) == list(ideal.generators)


@pytest.mark.parametrize("export", [to_macaulay2, to_singular])
def test_paths_notes_and_bad_input(export, tmp_path):
    truncated = HEADLINE.vanishing_ideal(max_degree=1)
    assert export(truncated, path=tmp_path / "I") == (tmp_path / "I").read_text()
    assert "Truncated" in export(truncated)
    with pytest.raises(AlgstatError, match="needs an ideal"):
        export("1 -> 2")
    with pytest.raises(AlgstatError, match="different rings"):
        export([Ring("x")("x"), Ring("y")("y")])


def test_json_is_read_back():
    ideal = HEADLINE.vanishing_ideal()
    data = json.loads(to_json(ideal))
    assert Ideal(list(map(Ring(data.pop("variables")), data.pop("generators")))) == ideal
    assert data == {"generators_by_degree": {"1": 3, "2": 1, "3": 2}, "codimension": 5, "degree": 5}


def test_a_truncated_ideal_passes_off_no_invariants():
    truncated = HEADLINE.vanishing_ideal(max_degree=1)
    data = json.loads(to_json(truncated))
    assert (data["codimension"], data["degree"], data["truncated_at"]) == (None, None, 1)
    assert "truncated at degree 1" in to_latex(truncated)


def test_long_polynomials_are_broken_into_rows():
    latex = to_latex(Ideal([Ring("x y")("(x + y)^11")]))
    assert latex.count("\\\\") == 2 and latex.count("+") == 11


def test_an_empty_list_of_constraints_keeps_its_ring():
    model = GaussianModel("1 -> 2")
    assert to_singular(model.constraints()) == to_singular(Ideal([], model.ring))


def test_inequalities_are_not_passed_off_as_equations():
    found = DiscreteModel("z -> x -> y, x <-> y").inequalities()
    for value in found, found[0], list(found), HEADLINE.inequalities():
        for export in to_macaulay2, to_singular:
            with pytest.raises(AlgstatError, match="inequalities into equations"):
                export(value)
    latex = to_latex(found, expand=True)
    assert latex.count(r"\ge 0") == len(found[0].polynomials) and "= 0" not in latex
    assert json.loads(to_json(found))["constraints"][0]["relation"] == ">= 0"
