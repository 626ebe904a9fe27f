"""Which voices a recording holds, by a system's own model or else by the bundled i-vectors.

docs/investigations.md gives the measurements that the thresholds come from.
"""

import numpy as np

from voxweigh.arrays import Array
from voxweigh.long_arrays import rows_at
from voxweigh.quality.analysis import Analysis
from voxweigh.quality.conditions import conditions_of
from voxweigh.quality.weights import learned_weights, select_frames
from voxweigh.speakers.clustering import Grouping, cluster
from voxweigh.speakers.ivector import IvectorModel
from voxweigh.speakers.network import open_network
from voxweigh.speakers.neural import NeuralModel
from voxweigh.speakers.protocol import Speech
from voxweigh.speakers.windows import drift, ivector_points, neural_points, windows
from voxweigh.workflows.parallel import progress
from voxweigh.workflows.system import System, load_system

SEVERAL_SPEAKERS = (
    "Several people seem to talk in turn, and their voices would be blended. Choose one by time "
    "ranges, or by a label file and a speaker; `voxweigh diarize` makes such a file."
)
ALIKE = {"neural": 0.75, "ivector": 0.55}
"""Groups of windows this alike are one voice. Chosen to get the count right most often."""
DOUBT_WEIGHT = 0.25
"""A warning needs voices to differ by a margin for error, as a false one stops a comparison."""
FEWEST_WINDOWS = 4
"""Of each voice, for a warning: about three seconds."""
MOST_OVERLAP = 0.3
"""Speech that may have another voice on top is no turn of a new one."""
SAMPLE_STRETCHES = 12
STRETCH_FRAMES = 500
"""The warning rests on so many stretches of this length at most, spread over the recording."""
LEAST_DRIFT = 1.8
SHORT_FRAMES = 3000
"""Speech this short whose spectrum drifts less is one voice, without asking any model. Of the
calibration speakers, that settles four in five single voices and loses 1 of 235 pairs."""


def has_several_speakers(analysis: Analysis, system: System) -> bool:
    """Whether two or more voices clearly take turns."""
    analysis = analysis.trimmed
    clear = select_frames(analysis.once(learned_weights))
    frames = _sample(np.flatnonzero(clear & (analysis.estimates.overlap < MOST_OVERLAP)))
    if len(windows(len(frames))) < 2 * FEWEST_WINDOWS:
        return False
    speech = speech_at(analysis, frames)
    if len(frames) <= SHORT_FRAMES and drift(speech) < LEAST_DRIFT:
        return False
    system = separating(system)
    if system.record.kind == "ivector":
        # A background that changes moves i-vectors as another voice would, the more the louder.
        return _differ(speech, system, share=analysis.once(conditions_of).clarity ** 2)
    # I-vectors cost a thirtieth as much, so the network is asked only if they find two groups.
    return _differ(speech, load_system("ivector"), share=np.inf) and _differ(
        speech, system, share=1
    )


def separating(system: System) -> System:
    """A GMM gives no embedding of a window."""
    return load_system("ivector") if system.record.kind == "gmm" else system


def speech_at(analysis: Analysis, frames: Array) -> Speech:
    is_telephone_band = analysis.once(conditions_of).is_telephone_band
    return Speech(
        rows_at(analysis.fbank, frames), analysis.once(learned_weights)[frames], is_telephone_band
    )


def grouped_windows(speech: Speech, system: System, *, count: int | None = None) -> Grouping:
    """For a system that is `separating`."""
    model, network = system.model, system.listener.network
    if isinstance(model, NeuralModel) and network:
        points = neural_points(speech, model, open_network(network))
    else:
        assert isinstance(model, IvectorModel)
        points = ivector_points(speech, model)
    if len(speech.weights) > SAMPLE_STRETCHES * STRETCH_FRAMES:
        points = progress(points, "Listening", total=len(windows(len(speech.weights))))
    return cluster(np.array(list(points)), alike=ALIKE[system.record.kind], count=count)


def _differ(speech: Speech, system: System, *, share: float) -> bool:
    """Whether two groups of some size are surely less alike than this share of `ALIKE`."""
    found = grouped_windows(speech, system)
    large = np.bincount(found.groups) >= FEWEST_WINDOWS
    apart = found.likeness + DOUBT_WEIGHT * found.doubt < share * ALIKE[system.record.kind]
    return bool(np.triu(apart[large][:, large], 1).any())


def _sample(frames: Array) -> Array:
    return np.concatenate(
        [part[:STRETCH_FRAMES] for part in np.array_split(frames, SAMPLE_STRETCHES)]
    )
