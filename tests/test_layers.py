import subprocess
import sys
from pathlib import Path

import pytest
from importlinter.cli import lint_imports

ROOT = Path(__file__).parent.parent


def test_imports_point_down():
    assert lint_imports(config_filename=str(ROOT / "pyproject.toml"), no_cache=True) == 0


@pytest.mark.parametrize(
    "code, unwanted",
    [
        ("import algstat", "numpy networkx flint numba sympy pandas scipy"),
        (
            "import algstat as a; a.graphs.is_separated(a.Graph('1 -> 2'), 1, 2)",
            "numba sympy pandas",
        ),
        ("import algstat as a; a.GaussianModel('1 -> 2 -> 3').vanishing_ideal()", "sympy pandas"),
    ],
)
def test_heavy_libraries_load_only_when_needed(code, unwanted):
    script = f"{code}; import sys; print(*(set({unwanted.split()}) & set(sys.modules)))"
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert run.stdout.split() == []
