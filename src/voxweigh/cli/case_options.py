"""The options that describe a population, which `compare` and `validate` share."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from voxweigh.cli.output import say, say_point
from voxweigh.errors import InputError

if TYPE_CHECKING:
    from voxweigh.workflows.casework.population import Population
    from voxweigh.workflows.casework.validate import PopulationValidation

SPEAKERS = "A manifest with path,speaker,session of people who might be the questioned speaker."
STEPS = "Steps such as 'noise white 10; band 300 3400; codec gsm', a .json file, or none."

Where = Annotated[
    list[str] | None,
    Option(metavar="COLUMN=VALUE", help="Keep only such rows of the population, as with sex=M."),
]
Chain = Annotated[
    str | None,
    Option(metavar="STEPS", help=f"How to degrade the population for this side. {STEPS}"),
]
Codecs = Annotated[
    str | None,
    Option(metavar="NAMES", help="The recording's codec history, such as amr-nb:7400,mp3 or none."),
]
Cache = Annotated[
    Path | None,
    Option(help="A folder for the processed population. The default is in your data folder."),
]


def population_from(speech: Path, where: list[str] | None, **options: Any) -> "Population":
    from voxweigh.workflows.casework.population import Population

    filters: dict[str, list[str]] = {}
    for condition in where or ():
        column, equals, value = condition.partition("=")
        if not equals:
            raise InputError(f"--where is {condition!r}; give a column and a value, such as sex=M")
        filters.setdefault(column.strip().lower(), []).append(value.strip())
    return Population(speech, filters, **options)


@contextmanager
def naming_options(side: str) -> Iterator[None]:
    """A remedy that names --channel names --known-channel, or whichever side's it is."""
    try:
        yield
    except InputError as error:
        message = re.sub(" --(?=channel|ranges|labels|speaker|raw)", f" --{side}-", str(error))
        raise InputError(message) from error


def say_validation(validation: "PopulationValidation") -> None:
    from voxweigh.simulate.chains import describe

    found = validation.figures
    say(
        f"VALIDATION on {found.speakers} speakers: {found.same_trials:,} same-speaker and "
        f"{found.different_trials:,} different-speaker trials"
    )
    cllr, eer = (found.cllr, *found.cllr_interval), (found.eer_percent, *found.eer_interval)
    say(
        "  Cllr {:.3f} (95 % interval {:.3f} to {:.3f}), ".format(*cllr)
        + f"least {found.cllr_min:.3f}"
    )
    say("  EER {:.1f} % ({:.1f} to {:.1f})".format(*eer))
    for side, made in (("Questioned", found.questioned), ("Known", found.known)):
        say_point(f"{side}-like: {describe(made.chain)} ({made.source})")
