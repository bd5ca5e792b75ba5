"""What a family of models tells the driver about its ideal."""

from dataclasses import dataclass

from algstat.algebra.polynomial import Polynomial


@dataclass(frozen=True)
class Stage:
    """Add `equations` to the ideal so far, then saturate it by each of `denominators`."""

    equations: tuple[Polynomial, ...]
    denominators: tuple[Polynomial, ...] = ()
