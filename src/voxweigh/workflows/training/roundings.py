"""Learning how to round the installed CAM++ to 8 bits, from speech in random scenes."""

from pathlib import Path

from voxweigh.arrays import Array
from voxweigh.errors import InputError
from voxweigh.files import atomic_file, check_output
from voxweigh.quality.analysis import Analysis
from voxweigh.quality.conditions import conditions_of
from voxweigh.quality.verdict import unsuitability
from voxweigh.quality.weights import learned_weights
from voxweigh.speakers.campplus.layers import read_layers
from voxweigh.speakers.campplus.rounded import stored_roundings
from voxweigh.speakers.campplus.rounding import fit_roundings
from voxweigh.speakers.neural import chunks
from voxweigh.speakers.protocol import Speech
from voxweigh.workflows.parallel import progress, run_jobs
from voxweigh.workflows.system import load_system
from voxweigh.workflows.training.copies import Copy, make_copy, some_copies

CLIPS = 300
CLIP_FRAMES = 450


def train_roundings(speech: Path, *, out: Path, noise: Path | None, rooms: Path | None) -> None:
    check_output(out, inputs=[speech], folder=False)
    network = load_system("neural").listener.network
    if not network or not (layers := read_layers(network)):
        raise InputError(f"{network}: is not laid out as CAM++ is; install the published file")
    found = run_jobs(_clip, some_copies(speech, noise, rooms, CLIPS), "Degrading")
    clips = [clip for clip in found if clip is not None]
    roundings = fit_roundings(layers, progress(clips, "Listening"))
    with atomic_file(out) as draft:
        draft.write_bytes(stored_roundings(roundings))


def _clip(copy: Copy) -> Array | None:
    analysis = Analysis(make_copy(copy))
    conditions = analysis.once(conditions_of)
    if unsuitability(conditions):
        return None
    speech = Speech(analysis.fbank, analysis.once(learned_weights), conditions.is_telephone_band)
    features, _ = next(chunks(speech))
    return features[:CLIP_FRAMES]
