"""The first compilation says that it is happening, and is kept."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import algstat

SCRIPT = """
import numpy as np
from algstat.groebner import monomials
print(monomials.__file__, monomials.index_of(np.array([[2, 1]], np.int16)).offsets)
"""


def test_a_package_that_cannot_be_written_to_compiles_once(tmp_path):
    package = tmp_path / "algstat"
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(algstat.__file__).parent, package, ignore=ignored)
    # A file in the cache's place stops even a user whom permissions do not.
    (package / "groebner" / "__pycache__").touch()
    settings = {key: x for key, x in os.environ.items() if key != "NUMBA_CACHE_DIR"}
    settings |= {"HOME": str(tmp_path / "home"), "XDG_CACHE_HOME": str(tmp_path / "home")}
    command = [sys.executable, "-B", "-c", SCRIPT]
    first, second = (
        subprocess.run(command, cwd=tmp_path, env=settings, capture_output=True, text=True)
        for _ in range(2)
    )
    assert first.stdout == second.stdout == f"{package / 'groebner' / 'monomials.py'} [0 2 3]\n"
    assert first.stderr.count("compiling") == 1 and second.stderr == ""
    assert list((tmp_path / "home").rglob("*.nbi")) and not list(package.rglob("*.nbi"))
