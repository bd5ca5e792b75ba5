"""One row of the table, and the five kinds of row."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

STAND_IN = "The slide's figure is lost; this graph is a stand-in."


@dataclass(frozen=True)
class Claim:
    text: str
    theirs: str
    ours: str
    verdict: str
    note: str = ""


def stated(text: str, theirs: Any, ours: Any, note: str = "") -> Claim:
    """A value that the talk gives."""
    return Claim(text, _shown(theirs), _shown(ours), _verdict(ours == theirs), note)


def known(text: str, expected: Any, ours: Any, note: str = "") -> Claim:
    """A value that the talk does not give, known from a computation without algstat."""
    return Claim(text, f"[{_shown(expected)}]", _shown(ours), _verdict(ours == expected), note)


def theorem(text: str, instances: Iterable[Any], note: str = "") -> Claim:
    """A general statement of the talk, checked on instances."""
    results = [bool(holds) for holds in instances]
    ours = f"true in {sum(results)} of {len(results)} cases"
    return Claim(text, "true", ours, _verdict(bool(results) and all(results)), note)


def slip(text: str, theirs: Any, right: Any, ours: Any, reason: str) -> Claim:
    """A place where the talk slips: ours must be the `right` value."""
    verdict = "corrected" if ours == right else "DIFFERS"
    return Claim(
        text, f"{_shown(theirs)}; should be {_shown(right)}", _shown(ours), verdict, reason
    )


def unchecked(text: str, theirs: Any, ours: Any, reason: str) -> Claim:
    """A claim that no computation settles, or an unconfirmed figure. It fails nothing."""
    return Claim(text, _shown(theirs), _shown(ours), "unchecked", reason)


def words(sets: Iterable[Iterable[str]]) -> str:
    """Sets of one-letter vertices as "1 23 123", smallest first."""
    spelled = ("".join(sorted(members)) or "∅" for members in sets)
    return " ".join(sorted(spelled, key=lambda word: (len(word), word)))


def _verdict(agrees: bool) -> str:
    return "agrees" if agrees else "DIFFERS"


def _shown(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, dict):
        return ", ".join(f"{count} of degree {degree}" for degree, count in value.items()) or "none"
    if isinstance(value, set):
        return "; ".join(sorted(map(str, value)))
    if isinstance(value, tuple | list):
        return ", ".join(map(_shown, value))
    return str(value)
