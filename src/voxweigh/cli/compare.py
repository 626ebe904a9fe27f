from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from voxweigh.cli import case_options, options
from voxweigh.cli.output import DECLINED, hint_at_neural, say, say_assessment, say_json, say_point
from voxweigh.errors import InputError

if TYPE_CHECKING:
    from voxweigh.audio.recording import Recording
    from voxweigh.audio.selection import Item
    from voxweigh.workflows.compare import Comparison

NO_CHOICE = "-"


def compare(
    questioned: Annotated[Path, Argument(help="The recording of the unknown speaker.")],
    known: Annotated[list[Path], Argument(help="One or more recordings of the known speaker.")],
    system: options.SystemName = None,
    population: Annotated[Path | None, Option(help=case_options.SPEAKERS)] = None,
    out: Annotated[
        Path | None, Option(help="The case folder, new or to add to: report.html and case.json.")
    ] = None,
    case_file: Annotated[
        Path | None, Option(help="A TOML file with the case's details, for the report.")
    ] = None,
    questioned_channel: Annotated[str | None, Option(metavar="N", help=options.CHANNEL)] = None,
    questioned_ranges: Annotated[str | None, Option(help=options.RANGES)] = None,
    questioned_labels: Annotated[str | None, Option(metavar="PATH", help=options.LABELS)] = None,
    questioned_speaker: Annotated[str | None, Option(help=options.SPEAKER)] = None,
    questioned_raw: Annotated[str | None, Option(help=options.RAW)] = None,
    known_channel: Annotated[list[str] | None, Option(metavar="N", help=options.CHANNEL)] = None,
    known_ranges: Annotated[list[str] | None, Option(help=options.RANGES)] = None,
    known_labels: Annotated[list[str] | None, Option(metavar="PATH", help=options.LABELS)] = None,
    known_speaker: Annotated[list[str] | None, Option(help=options.SPEAKER)] = None,
    known_raw: Annotated[list[str] | None, Option(help=options.RAW)] = None,
    where: case_options.Where = None,
    questioned_chain: case_options.Chain = None,
    known_chain: case_options.Chain = None,
    questioned_codecs: case_options.Codecs = None,
    known_codecs: case_options.Codecs = None,
    override: Annotated[
        str | None,
        Option(metavar="REASON", help="Why to compare a recording that seems to hold two voices."),
    ] = None,
    seed: options.Seed = 0,
    cache: case_options.Cache = None,
    workers: options.Workers = None,
    json: options.Json = False,
) -> None:
    """Give the likelihood ratio for a questioned recording against a known speaker.

    Give a --known-... option once for each known recording, in order, with - where none is needed.
    """
    from voxweigh.workflows.compare import compare as run

    simulation = {
        "questioned_chain": questioned_chain,
        "known_chain": known_chain,
        "questioned_codecs": questioned_codecs,
        "known_codecs": known_codecs,
        "cache": cache,
    }
    given = [name for name, value in (simulation | {"where": where}).items() if value]
    if given and not population:
        raise InputError(f"--{given[0].replace('_', '-')} needs a population; add --population")
    if case_file and not out:
        raise InputError("--case-file is for the report; add --out with the case's folder")
    settings: dict[str, Any] = {"system": system, "override": override, "workers": workers}
    if population:
        settings["population"] = case_options.population_from(
            population, where, seed=seed, **simulation
        )
    (first,) = _load_side(
        "questioned",
        [questioned],
        channel=[questioned_channel],
        ranges=[questioned_ranges],
        labels=[questioned_labels],
        speaker=[questioned_speaker],
        raw=[questioned_raw],
    )
    others = _load_side(
        "known",
        known,
        channel=known_channel,
        ranges=known_ranges,
        labels=known_labels,
        speaker=known_speaker,
        raw=known_raw,
    )
    if out:
        from voxweigh.report.case import run_case

        kept = run_case(first, others, out=out, details=case_file, **settings)
        result = kept.comparison
        say(f"Comparison {kept.run} of this case. Report: {out / kept.report.name}", error=True)
    else:
        result = run(first, others, **settings)
    if json:
        say_json(result.summary())
    else:
        _say_comparison(result)
    hint_at_neural(system, result.system)
    if result.log10_lr is None:
        raise typer.Exit(DECLINED)


def _load_side(
    side: str, paths: list[Path], **choices: list[Any] | None
) -> list["Recording | Item"]:
    from voxweigh.audio.loading import load
    from voxweigh.audio.selection import Item, Selection

    selections: list[dict[str, Any]] = [{} for _ in paths]
    for name, values in choices.items():
        # One value is never spread over several files: channel 1 may be another person in each.
        if values and len(values) != len(paths):
            raise InputError(
                f"--{side}-{name} is given {len(values)} time(s) for {len(paths)} recording(s); "
                f"give it once for each, in order, with {NO_CHOICE} where none is needed"
            )
        for selection, value in zip(selections, values or (), strict=False):
            if value not in (None, NO_CHOICE):
                selection[name] = _channel(side, value) if name == "channel" else value
    sources: list[Recording | Item] = []
    for path, selection in zip(paths, selections, strict=True):
        with case_options.naming_options(side):
            recording = load(path, **selection)
        # Only an Item tells a case how headerless audio was read.
        chosen = Selection(recording.channel, recording.spans, raw=selection.get("raw"))
        sources.append(Item(path, chosen) if chosen.raw else recording)
    return sources


def _channel(side: str, text: str) -> int:
    if not text.isdecimal():
        raise InputError(f"--{side}-channel is {text!r}; give the channel's number, from 1")
    return int(text)


def _say_comparison(result: "Comparison") -> None:
    from voxweigh.evidence.verbal import ratio_sentence

    say_assessment(result.questioned, role="Questioned: ")
    for assessment in result.known:
        say_assessment(assessment, role="Known: ")
    say()
    if result.validation:
        case_options.say_validation(result.validation)
        say()
    if result.log10_lr is None:
        say("DECLINED: no likelihood ratio is given. That is not the same as LR = 1.")
    else:
        say(f"RESULT ({result.heading})")
        low, high = result.bounds
        say(f"  log10 LR = {result.log10_lr:+.2f}, within bounds {low:+.2f} to {high:+.2f}")
        say(f"  {ratio_sentence(result.log10_lr)}")
    if result.verbal:
        say(f"  In words: {result.verbal}.")
    for reason in (*result.reasons, *result.overrides):
        say_point(reason)
    say(f"  System: {result.system}")
    say(f"  Population: {result.population}")
