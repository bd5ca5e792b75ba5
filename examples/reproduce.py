"""Recompute the claims of five talks, and some published figures, through algstat's public API.

Exits with status 1 if any value differs from the one expected.
"""

import argparse
import sys
from collections import Counter

from claims import evans_constraints, evans_margins, papers, pistone, sadeghi, sullivant
from claims.claim import Claim
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

TALKS = {
    "evans-constraints": evans_constraints,
    "evans-margins": evans_margins,
    "sullivant": sullivant,
    "sadeghi": sadeghi,
    "pistone": pistone,
    "papers": papers,
}
WIDTH_IN_A_FILE = 200
COLOURS = {"agrees": "green", "corrected": "yellow", "DIFFERS": "bold red"}


def table(talk: str, title: str, claims: list[Claim]) -> Table:
    rows = Table(title=Text(title, "bold"), title_justify="left", box=box.SIMPLE_HEAD, expand=True)
    rows.add_column("talk", overflow="fold", ratio=2)
    for heading, ratio in ("claim", 9), ("the talk's value", 4), ("ours", 4):
        rows.add_column(heading, overflow="fold", ratio=ratio)
    rows.add_column("verdict", width=9)
    for claim in claims:
        text = Text.assemble(claim.text, (f"\n  {claim.note}" if claim.note else "", "dim"))
        verdict = Text(claim.verdict, COLOURS.get(claim.verdict, "dim"))
        rows.add_row(talk, text, Text(claim.theirs), Text(claim.ours), verdict)
    return rows


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--talk", action="append", choices=TALKS, help="only this one; repeatable")
    parser.add_argument("--slow", action="store_true", help="also the censuses that take minutes")
    arguments = parser.parse_args()
    console = Console(width=None if sys.stdout.isatty() else WIDTH_IN_A_FILE, highlight=False)

    verdicts: Counter[str] = Counter()
    for talk in arguments.talk or TALKS:
        module = TALKS[talk]
        sections = module.SECTIONS + (
            papers.CENSUSES if module is papers and arguments.slow else ()
        )
        with console.status(f"Computing {talk}"):
            claims = [claim for section in sections for claim in section()]
        console.print(table(talk, module.__doc__.splitlines()[0], claims))
        verdicts.update(claim.verdict for claim in claims)
    print("[In brackets]: the talk gives no value, and this one was computed without algstat.")
    print(", ".join(f"{verdict}: {count}" for verdict, count in verdicts.most_common()))
    return 1 if verdicts["DIFFERS"] else 0


if __name__ == "__main__":
    sys.exit(main())
