"""Quality measures of a recording and of its frames. docs/measures.md defines them."""

from collections.abc import Callable
from dataclasses import dataclass

from voxweigh.arrays import Array
from voxweigh.quality.analysis import Analysis
from voxweigh.quality.measures import (
    bandwidth,
    clipping,
    dropouts,
    f0,
    overlap,
    p563_style,
    snr,
    t60,
    tones,
    wada,
)
from voxweigh.quality.measures.framewise import frame_measures, speech_mean, voicing_evidence

__all__ = ["MEASURES", "Measure", "measure", "tracks", "voicing_evidence"]


@dataclass(frozen=True)
class Measure:
    title: str
    unit: str
    """Empty for a plain number. A `share` runs from 0 to 1."""
    compute: Callable[[Analysis], float | None]


MEASURES = {
    "snr_db": Measure("Signal-to-noise ratio", "dB", snr.snr_db),
    "wada_snr_db": Measure("SNR from amplitudes (WADA)", "dB", wada.wada_snr_db),
    "bandwidth_hz": Measure("Bandwidth", "Hz", bandwidth.bandwidth_hz),
    "clipping": Measure("Clipped samples", "share", clipping.clipping),
    "t60": Measure("Reverberation time", "s", t60.t60),
    "dropouts": Measure("Speech lost to dropouts", "share", dropouts.dropouts),
    "hum_db": Measure("Mains hum", "dB", tones.hum_db),
    "tones_db": Measure("Steady tones", "dB", tones.tones_db),
    "overlap": Measure("Overlapped speech", "share", overlap.overlap),
    "f0_hz": Measure("Median pitch", "Hz", f0.f0_hz),
    "f0_deviation": Measure("F0 deviation quality", "", f0.f0_deviation),
    "spectral_entropy": Measure("Spectral entropy", "", speech_mean("spectral_entropy")),
    "klpc": Measure("LPC kurtosis (KLPC)", "", speech_mean("klpc")),
    "kcep": Measure("Cepstral kurtosis (KCEP)", "", speech_mean("kcep")),
    "hd": Measure("Harmonicity Distance", "dB", speech_mean("hd")),
    "ilcp": Measure("Inverse cepstral peak (ILCP)", "", speech_mean("ilcp")),
    "logwale": Measure("Lag energy (logWALE)", "", speech_mean("logwale")),
    "msapvr": Measure("Peak-to-valley ratio (MSAPVR)", "", speech_mean("msapvr")),
    "p563_style": Measure("Listening quality (P.563-style, 1 to 5)", "", p563_style.p563_style),
}


def measure(analysis: Analysis) -> dict[str, float | None]:
    """Every measure of `MEASURES`. One that cannot be measured is None.

    Leading silence is left out, so that it changes nothing.
    """
    return {name: analysis.trimmed.once(entry.compute) for name, entry in MEASURES.items()}


def tracks(analysis: Analysis) -> dict[str, Array]:
    """Shape (frames,) each. NaN in digital silence, and for `f0_hz` and `hd` where unvoiced."""
    found = analysis.once(frame_measures) | {"f0_deviation": f0.deviation_track(analysis)}
    return {name: track for name, track in found.items() if name in MEASURES}
