from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from voxweigh.cli import case_options, options
from voxweigh.cli.output import BAD_INPUT, DECLINED, hint_at_neural, say, say_json, say_point
from voxweigh.errors import InputError

if TYPE_CHECKING:
    from voxweigh.audio.recording import Recording

app = typer.Typer(rich_markup_mode=None)

Example = Annotated[Path | None, Option(help="A recording whose conditions this side should have.")]
Channel = Annotated[int | None, Option(metavar="N", help=options.CHANNEL)]


@app.command()
def validate(
    population: Annotated[Path, Argument(help=case_options.SPEAKERS)],
    out: Annotated[
        Path | None, Option(help="A new folder for report.html, trials.csv and validation.json.")
    ] = None,
    system: options.SystemName = None,
    where: case_options.Where = None,
    questioned_chain: case_options.Chain = None,
    known_chain: case_options.Chain = None,
    questioned_like: Example = None,
    known_like: Example = None,
    questioned_channel: Channel = None,
    known_channel: Channel = None,
    questioned_codecs: case_options.Codecs = None,
    known_codecs: case_options.Codecs = None,
    seed: options.Seed = 0,
    cache: case_options.Cache = None,
    workers: options.Workers = None,
    json: options.Json = False,
) -> None:
    """Validate a system on a population in given conditions, without a case."""
    from voxweigh.files import check_output
    from voxweigh.workflows.casework.validate import validate as run

    if out:
        check_output(out, folder=True)
    chosen = case_options.population_from(
        population,
        where,
        questioned_chain=questioned_chain,
        known_chain=known_chain,
        questioned_codecs=questioned_codecs,
        known_codecs=known_codecs,
        seed=seed,
        cache=cache,
    )
    result = run(
        chosen,
        system=system,
        questioned_like=_example("questioned", questioned_like, channel=questioned_channel),
        known_like=_example("known", known_like, channel=known_channel),
        workers=workers,
    )
    if json:
        say_json({"system": result.system, "population": chosen.name, **result.summary()})
    else:
        case_options.say_validation(result)
        say("  Bounds on log10 LR: {:+.2f} to {:+.2f}".format(*result.figures.bounds))
        say(f"  System: {result.system}")
        for line in result.figures.left_out:
            say_point(line)
        if not result.is_informative:
            say_point("With a Cllr of 1 or more, no LR would be given in these conditions.")
    if out:
        from voxweigh.report.case_page import save_validation

        say(f"Report: {save_validation(result, out)}", error=True)
    hint_at_neural(system, result.system)


@app.command()
def degrade(
    file: Annotated[Path, Argument(help="The recording to degrade.")],
    out: Annotated[Path, Option(help="The .wav or .flac file to write, at 16 kHz.")],
    chain: Annotated[str | None, Option(metavar="STEPS", help=case_options.STEPS)] = None,
    like: Annotated[Path | None, Option(help="Derive the steps from this recording.")] = None,
    codecs: case_options.Codecs = None,
    channel: Channel = None,
    ranges: Annotated[str, Option(help=options.RANGES)] = "",
    like_channel: Channel = None,
    like_ranges: Annotated[str, Option(help=options.RANGES)] = "",
    like_labels: Annotated[Path | None, Option(help=options.LABELS)] = None,
    like_speaker: Annotated[str | None, Option(help=options.SPEAKER)] = None,
    save_chain: Annotated[Path | None, Option(help="A .json file for the steps.")] = None,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """Add noise, a room, a channel or a codec to a recording, or make it sound like another."""
    import msgspec

    from voxweigh.audio.loading import load
    from voxweigh.simulate.chains import describe
    from voxweigh.workflows.casework.degrade import degrade as run

    example = _example(
        "like",
        like,
        channel=like_channel,
        ranges=like_ranges,
        labels=like_labels,
        speaker=like_speaker,
    )
    source = load(file, channel=channel, ranges=ranges)
    result = run(
        source, chain, like=example, codecs=codecs, seed=seed, out=out, save_chain=save_chain
    )
    if json:
        say_json({"path": str(out), "chain": msgspec.to_builtins(result.chain), "seed": seed})
    else:
        say(f"{out}: {describe(result.chain)}")


@app.command()
def replay(
    case: Annotated[Path, Argument(help="A folder made by `compare --out`.")],
    run: Annotated[int | None, Option(min=1, metavar="N", help="The default is the last.")] = None,
    search: Annotated[
        list[Path] | None,
        Option(help="A folder in which to find moved recordings by their hashes."),
    ] = None,
    system: Annotated[str | None, Option(help="Where the case's trained system now lies.")] = None,
    workers: options.Workers = None,
    json: options.Json = False,
) -> None:
    """Check a case's files, run it again and say whether its result holds.

    Exit status: 0 it holds, 2 a recording is missing or changed, 3 something else differs.
    """
    from voxweigh.workflows.casework.replay import replay as again

    result = again(case, run=run, search=search or (), system=system, workers=workers)
    if json:
        say_json(result.summary())
    else:
        verdict = "HOLDS" if result.holds else "DIFFERS" if result.was_run else "CANNOT BE REPLAYED"
        say(f"Run {result.run} {verdict}: {result.files_checked} files checked by hash")
        if result.was_run:
            before, now = (
                "declined" if value is None else f"{value:+.4f}"
                for value in (result.recorded_log10_lr, result.replayed_log10_lr)
            )
            say(f"  log10 LR recorded {before}, replayed {now}; tolerance {result.tolerance}")
        for point in (*result.differences, *result.notes):
            say_point(point)
    if not result.holds:
        raise typer.Exit(DECLINED if result.was_run else BAD_INPUT)


def _example(prefix: str, path: Path | None, **selection: Any) -> "Recording | None":
    from voxweigh.audio.loading import load

    if path:
        with case_options.naming_options(prefix):
            return load(path, **selection)
    if given := [name for name, value in selection.items() if value]:
        raise InputError(f"--{prefix}-{given[0]} chooses within an example; give one to be like")
    return None
