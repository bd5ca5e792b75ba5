"""Names of vertices: what counts as one, their natural order, and how they are written."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import count
from numbers import Integral

from algstat.errors import AlgstatError

Vertex = str | int
Vertices = Vertex | Iterable[Vertex]

# Letters (with combining accents), digits, "_" and "."; the sign _||_ ends a name.
BARE_NAME = r"(?:(?!_\|\|_)[\w.\u0300-\u036f])+"


def vertex_name(vertex: object) -> str:
    """The name of a vertex given as a string or an integer."""
    if isinstance(vertex, str) and vertex:
        return str(vertex)
    if isinstance(vertex, Integral) and not isinstance(vertex, bool):
        return str(vertex)
    raise AlgstatError(f"a vertex is a non-empty string or an integer, got {vertex!r}")


def vertex_names(vertices: Vertices) -> list[str]:
    """The names in an iterable; a lone name counts as one vertex."""
    if isinstance(vertices, str | bytes) or not isinstance(vertices, Iterable):
        return [vertex_name(vertices)]
    return [vertex_name(v) for v in vertices]


def natural_key(name: str) -> tuple[list[str | tuple[int, str]], str]:
    """A sort key under which x2 comes before x10."""
    parts = re.split(r"([0-9]+)", name)
    parts[1::2] = [(len(digits.lstrip("0")), digits.lstrip("0")) for digits in parts[1::2]]
    return parts, name


def quote(name: str) -> str:
    """A name as graph text, in quotes where it needs them."""
    return name if re.fullmatch(BARE_NAME, name) else json.dumps(name, ensure_ascii=False)


def listing(names: Iterable[str], most: int | None = None) -> str:
    """Names in natural order, with commas between them; past `most` they are only counted."""
    ordered = sorted(names, key=natural_key)
    shown = [quote(name) for name in ordered[:most]]
    more = len(ordered) - len(shown)
    return ", ".join(shown) + (f" and {more} more" if more else "")


def chain(names: Iterable[str], sign: str) -> str:
    """A path as graph text, with the same edge between any two names in a row."""
    return f" {sign} ".join(map(quote, names))


def require_disjoint(**sets: frozenset[str]) -> None:
    """Refuse sets that share a vertex, calling each set by its keyword."""
    owner: dict[str, str] = {}
    for label, members in sets.items():
        if shared := members & owner.keys():
            v = min(shared, key=natural_key)
            raise AlgstatError(
                f"vertex {quote(v)} is in both `{owner[v]}` and `{label}`, which must be disjoint"
            )
        owner.update(dict.fromkeys(members, label))


def fresh_names(stem: str, taken: Iterable[str]) -> Iterator[str]:
    """stem1, stem2, ... without end, leaving out the names that are taken."""
    used = set(taken)
    return (name for k in count(1) if (name := f"{stem}{k}") not in used)
