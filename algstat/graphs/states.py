"""The numbers of states of the observed vertices of a graph."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

from algstat.errors import AlgstatError
from algstat.graphs.graph import Graph
from algstat.graphs.names import listing, quote

States = int | Mapping[Any, int] | None


def observed_states(g: Graph, states: States) -> dict[str, int]:
    """One number or a dict, as a number for each observed vertex, in order.

    A vertex left out has the states that its graph file gave it, or else 2.
    """
    if states is None or isinstance(states, Mapping):
        given = {v: k for name, k in (states or {}).items() for v in g.vertex_set([name])}
    elif isinstance(states, list | tuple):
        raise AlgstatError(f"states is one number, or a dict by vertex; got {states!r:.80}")
    else:
        given = dict.fromkeys(g.observed, states)
    if finite := g.latent.intersection(given):
        raise AlgstatError(
            f"{listing(finite)} is latent and unrestricted here, so it takes no number of states"
        )
    return {v: number_of_states(quote(v), given.get(v, g.states.get(v, 2))) for v in g.observed}


def number_of_states(label: object, k: Any) -> int:
    """`k`, checked. An error calls the vertex by its `label`."""
    if not isinstance(k, Integral) or k < 2:
        raise AlgstatError(f"vertex {label} needs a whole number of at least 2 states, got {k!r}")
    return int(k)
