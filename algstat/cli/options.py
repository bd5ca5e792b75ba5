"""The arguments and options that the commands share."""

import os
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from algstat.errors import AlgstatError
from algstat.files import write_whole

if TYPE_CHECKING:
    from algstat.graphs.graph import Graph
    from algstat.models.model import GraphicalModel

FORMATS = ("text", "json", "latex", "macaulay2", "singular")
_FORMAT_OF_ENDING = {"m2": "macaulay2", "sing": "singular", "tex": "latex"}

Command = Callable[..., Any]
States = int | dict[str, int] | None

_STATES_ENTRY = re.compile(r'\s*("(?:[^"\\]|\\.)*"|[^,="]+?)\s*=\s*(-?[0-9]{1,18})\s*(?:,|$)')


def load_graph(source: str) -> "Graph":
    """The graph in the file `source`, or else the graph that `source` spells."""
    from algstat.graphs.text import is_file_name

    if (os.path.exists(source) and not os.path.isdir(source)) or is_file_name(source):
        from algstat.formats.graph_files import read_graph

        return read_graph(source)
    from algstat.graphs.graph import Graph

    return Graph(source)


def read_states(context: click.Context, option: click.Parameter, text: str | None) -> States:
    """The value of `--states`: one number, or numbers by name."""
    if text is None:
        return None
    if re.fullmatch(r"\s*-?[0-9]{1,18}\s*", text):
        return int(text)
    if not text or _STATES_ENTRY.sub("", text):
        raise click.BadParameter(f"expected a number or a list such as a=3,u=2, got {text!r}")
    states: dict[str, int] = {}
    for name, count in _STATES_ENTRY.findall(text):
        vertex = load_graph(name).vertices[0] if name.startswith('"') else name
        if vertex in states:
            raise click.BadParameter(f"vertex {name} is listed twice")
        states[vertex] = int(count)
    return states


def check_folder(context: click.Context, option: click.Parameter, path: str | None) -> str | None:
    """Refuse a mistyped folder before the work, not after it."""
    if path is not None and not os.path.isdir(folder := os.path.dirname(path) or "."):
        raise AlgstatError(f"cannot write {path}: there is no folder {folder}")
    return path


def refuse_overwriting(path: str, output: str | None) -> None:
    """Refuse to write the answer over a file that it is read from."""
    if output and all(map(os.path.isfile, (path, output))) and os.path.samefile(path, output):
        raise AlgstatError(f"-o would overwrite the input {path}; name another file")


def check_input(context: click.Context, argument: click.Parameter, path: str) -> str:
    refuse_overwriting(path, context.params.get("output"))
    return path


graph_argument = click.argument("graph", callback=lambda *given: load_graph(check_input(*given)))

output_option = click.option(
    "-o",
    "--output",
    metavar="FILE",
    callback=check_folder,
    is_eager=True,  # --format and the inputs look at it
    type=click.Path(dir_okay=False, readable=False, allow_dash=True),
    help="Write to this file instead of the screen.",
)

timeout_option = click.option(
    "--timeout",
    metavar="SECONDS",
    type=click.FloatRange(min=0, min_open=True),
    help="Give up after this time.",
)


def format_option(*choices: str) -> Callable[[Command], Command]:
    """`--format`, passed as `format`: one of `choices`, or of `FORMATS` if none are given.

    The default is what the output file's name ends in, or else the first choice.
    """
    choices = choices or FORMATS

    def chosen(context: click.Context, option: click.Parameter, format: str | None) -> str:
        ending = os.path.splitext(context.params.get("output") or "")[1][1:].lower()
        implied = _FORMAT_OF_ENDING.get(ending, ending)
        return format or (implied if implied in choices else choices[0])

    return click.option(
        "--format",
        type=click.Choice(choices, case_sensitive=False),
        callback=chosen,
        help=f"How to write the answer.  [default: as FILE ends, or else {choices[0]}]",
    )


def model_options(command: Command) -> Command:
    """`--gaussian`, `--states` and `--markov`, passed by those names, for `build_model`."""
    gaussian = click.option("--gaussian", is_flag=True, help="Gaussian variables, not discrete.")
    states = click.option(
        "--states",
        metavar="K|a=3,u=2",
        callback=read_states,
        help="States of all observed vertices, or of some by name (default 2). "
        "A latent vertex with states is a finite hidden variable.",
    )
    markov = click.option(
        "--markov",
        type=click.Choice(["nested", "ordinary"]),
        help="The discrete model of a graph with unrestricted latents (default nested).",
    )
    return gaussian(states(markov(command)))


def build_model(
    graph: "Graph", gaussian: bool, states: States, markov: str | None
) -> "GraphicalModel":
    """The model that `model_options` ask for."""
    if not gaussian:
        from algstat.models.discrete import DiscreteModel

        return DiscreteModel(graph, states, markov or "nested")
    for option, value in ("--states", states), ("--markov", markov):
        if value is not None:
            raise AlgstatError(f"{option} is for discrete models; it cannot go with --gaussian")
    from algstat.models.gaussian import GaussianModel

    return GaussianModel(graph)


def emit(content: str | bytes, output: str | None) -> None:
    """Write a command's answer to the file of `output_option`, or to standard output."""
    if isinstance(content, str) and not content.endswith("\n"):
        content += "\n"
    if output is None or output == "-":
        click.echo(content, nl=False)
    else:
        write_whole(output, click.unstyle(content) if isinstance(content, str) else content)
