import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

EXAMPLES = Path(__file__).parents[2] / "examples"


def python(*arguments):
    command = [sys.executable, "-X", "utf8", *arguments]
    return subprocess.run(command, cwd=EXAMPLES, capture_output=True, encoding="utf-8")


def test_the_talks_are_reproduced():
    run = python("reproduce.py")
    assert run.returncode == 0, run.stdout + run.stderr
    for headline in "4, 662", "6, 480", "I_glob", "six quadrics", "classes of mDAGs", "α_RG":
        assert headline in run.stdout


@pytest.mark.slow
def test_the_large_censuses_are_reproduced():
    run = python("reproduce.py", "--talk", "papers", "--slow")
    assert run.returncode == 0 and "34752, 248, 84" in run.stdout, run.stdout + run.stderr


def test_a_difference_fails_the_run():
    script = (
        "import reproduce; reproduce.evans_margins.CLASS_SIZES['1, 2, 3'] = 2;"
        "raise SystemExit(reproduce.main())"
    )
    run = python("-c", script, "--talk", "evans-margins")
    assert run.returncode == 1 and "DIFFERS: 1" in run.stdout


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("notebooks/*.ipynb")), ids=lambda p: p.stem)
def test_a_notebook_is_stored_clean_and_runs_and_draws(path):
    notebook = nbformat.read(path, as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": path.parent}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/svg+xml" in output.get("data", {}) for output in outputs)
