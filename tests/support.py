"""Stored answers of other programs, and markers for the tests that run those programs."""

import json
import shutil
from pathlib import Path

import pytest


def reference(name):
    """The cases of `tests/reference/<name>.jsonl`."""
    lines = (Path(__file__).parent / "reference" / f"{name}.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines]


def graph_of(case):
    from algstat import Graph

    fields = ("vertices", "directed", "bidirected", "undirected", "latent")
    return Graph(**{name: case[name] for name in fields if name in case})


def needs(program):
    return pytest.mark.skipif(shutil.which(program) is None, reason=f"{program} is not installed")
