"""The study of quality measures, from a corpus to its tables."""

from collections.abc import Sequence
from typing import NamedTuple

from voxweigh.audio.manifests import read_speech
from voxweigh.dsp.frames import WIDE_RATE
from voxweigh.evidence.intervals import FEWEST_SPEAKERS, RESAMPLES
from voxweigh.files import PathLike
from voxweigh.workflows.batch import system_digest
from voxweigh.workflows.models import model_path
from voxweigh.workflows.study import corpus as corpora
from voxweigh.workflows.study.measures.claims import PAPER_NOISES, criteria
from voxweigh.workflows.study.measures.relations import points_of, relate, relation_tables
from voxweigh.workflows.study.measures.reliability import error_tables, reliability_tables
from voxweigh.workflows.study.measures.scoring import SNRS_DB, Setup, measure_all
from voxweigh.workflows.study.measures.segment import segment_tables
from voxweigh.workflows.study.noises import WHITE, find_noises, stored_noises
from voxweigh.workflows.study.resampling import speaker_draws
from voxweigh.workflows.study.results import Study, judged
from voxweigh.workflows.study.store import open_store, save_tables
from voxweigh.workflows.study.tables import Table
from voxweigh.workflows.study.trials import all_sessions
from voxweigh.workflows.system import BUNDLED_NAMES, load_system


class Size(NamedTuple):
    speakers: int
    sessions: int
    seconds: float
    resamples: int


FULL = Size(speakers=100, sessions=4, seconds=10.0, resamples=RESAMPLES)
QUICK = Size(speakers=8, sessions=2, seconds=6.0, resamples=200)
CROSS_SESSION_TABLES = ("scores", "errors", "reliability", "rejection")


def study_measures(
    speech: PathLike,
    *,
    noise: PathLike,
    out: PathLike,
    systems: Sequence[PathLike] | None = None,
    quick: bool = False,
    speakers: int | None = None,
    seed: int = 0,
    workers: int | None = None,
) -> Study:
    """Relate every quality measure to noise, scores and errors, and write the tables to `out`.

    `systems` are by default the bundled ones; the paper's claims are tested with the first.
    Run again with the same `out`, it keeps the work that was finished.
    """
    corpora.check_options(speakers, seed)
    size = QUICK if quick else FULL
    identities, notes = _systems(systems or ())
    everyone = corpora.shuffled_speakers(read_speech(speech), seed)
    chosen = sorted(everyone, key=lambda own: corpora.session_count(own) == 1)
    sources = find_noises(noise, PAPER_NOISES)
    kinds = tuple(kind for kind in PAPER_NOISES if kind in (WHITE, *sources))
    notes += [
        f"The noises lack the kind {kind}, so its curves and claims are left out."
        for kind in PAPER_NOISES
        if kind not in kinds
    ]
    store = open_store(out, "measures", workers)
    setup = Setup(size.seconds, stored_noises(sources, store), kinds, identities)
    corpus = corpora.evaluated_corpus(
        speech,
        chosen[: speakers or size.speakers],
        store,
        corpora.Hearing(size.seconds, WIDE_RATE),
        sessions=size.sessions,
        seed=seed,
    )
    trials = all_sessions(corpus.clips, seed)
    measured = measure_all(setup, trials)

    pairings = points_of(measured, trials)
    draws = speaker_draws(trials.speakers, trials.speakers, resamples=size.resamples, seed=seed)
    relations = relate(draws, measured, pairings)
    tables = relation_tables(setup, trials, measured, pairings, relations)
    tables |= segment_tables(setup, corpus.clips[0])
    if trials.same.any():
        draws = trials.draws(size.resamples, seed)
        tables |= error_tables(setup, trials, measured, draws)
        tables |= reliability_tables(setup, trials, measured, draws, relations.tracking[0, -1] >= 0)
    else:
        tables |= dict.fromkeys(CROSS_SESSION_TABLES, Table())
        notes.append(
            f"The corpus lacks {FEWEST_SPEAKERS} speakers with two or more sessions, so mismatched "
            "sessions, errors, reliability and rejection are left out."
        )
    facts = {
        "Speech": f"{speech}: {corpus.speakers} speakers, {len(corpus.clips)} sessions, "
        f"an excerpt of {size.seconds:g} s from each",
        "Noise": f"{noise}: {', '.join(kinds)}, at {', '.join(f'{x:g}' for x in SNRS_DB)} dB",
        "Trials": f"{trials.describe()} in each condition; the known side is clean",
        "Systems": ", ".join(setup.system_names),
        "Intervals": f"95 %, from {size.resamples:,} draws of the speakers; seed {seed}",
    }
    claims = judged(criteria(relations, kinds), corpus.speakers)
    study = Study("measures", store.folder, facts, (*notes, *corpus.notes), claims, tables)
    save_tables(study, [speech, noise])
    return study


def _systems(asked: Sequence[PathLike]) -> tuple[tuple[tuple[str, str], ...], list[str]]:
    """Each one's name and identity, and a note if the neural one has to be left out."""
    names, notes = list(asked or BUNDLED_NAMES), []
    if not asked and not model_path("campplus").is_file():
        names.remove("neural")
        notes.append(
            "The neural system is left out, as its model is missing. "
            "`voxweigh models install campplus` adds it."
        )
    identities = {}
    for system in map(load_system, names):
        _ = system.listener, system.model  # A broken system fails now, not in the first job.
        identities[system.name] = system_digest(system)
    return tuple(identities.items()), notes
