"""Fills each page of the API reference from its package's public names, which load lazily."""

import importlib
import re


def on_page_markdown(markdown: str, **_: object) -> str:
    return re.sub(r"<!-- public names of ([\w.]+) -->", lambda found: _entries(found[1]), markdown)


def _entries(package: str) -> str:
    module = importlib.import_module(package)
    values = (getattr(module, name) for name in module.__all__)
    return "\n\n".join(f"::: {value.__module__}.{value.__name__}" for value in values)
