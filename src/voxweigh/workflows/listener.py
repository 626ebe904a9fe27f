"""The part of a system that comes before its speaker model, in training as in use."""

from dataclasses import dataclass
from pathlib import Path

from voxweigh.errors import InputError
from voxweigh.quality.analysis import Analysis
from voxweigh.quality.classic import Ramps
from voxweigh.quality.conditions import conditions_of
from voxweigh.quality.weights import Weighting, frame_weights
from voxweigh.speakers.kinds import KINDS, Kind
from voxweigh.speakers.network import Embedder, open_network
from voxweigh.speakers.protocol import Observations, Speech


@dataclass(frozen=True)
class Listener:
    kind: Kind
    weighting: Weighting
    ramps: Ramps
    network: Path | None
    fast: bool = False
    """Whether the network runs in 8 bits. See `System.can_be_fast`."""

    def observe(self, analysis: Analysis) -> Observations:
        """Of a recording that has usable speech."""
        weights = frame_weights(analysis, self.weighting, self.ramps)
        speech = Speech(analysis.fbank, weights, analysis.once(conditions_of).is_telephone_band)
        observe = KINDS[self.kind].observe
        return observe(speech, self._embedder(self.network)) if self.network else observe(speech)

    def _embedder(self, path: Path) -> Embedder:
        if not self.fast:
            return open_network(path)
        from voxweigh.speakers.campplus.fast import quickened

        if network := quickened(open_network(path)):
            return network
        raise InputError(f"{path}: cannot run in 8 bits on a worker; install one file on all")
