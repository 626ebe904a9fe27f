"""A trained system: a folder with system.json and model.safetensors."""

import hashlib
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

import msgspec
from safetensors import SafetensorError

from voxweigh.errors import InputError
from voxweigh.files import PathLike, sha256_of
from voxweigh.quality.classic import Ramps
from voxweigh.quality.frame_model import WEIGHTS_PATH
from voxweigh.quality.oddness import USUAL_CHANNELS_PATH
from voxweigh.quality.weights import Weighting
from voxweigh.speakers.kinds import KINDS, Kind
from voxweigh.speakers.network import Answers, Network, open_network
from voxweigh.speakers.protocol import SpeakerModel
from voxweigh.speakers.storage import load_model
from voxweigh.workflows.listener import Listener
from voxweigh.workflows.models import model_path
from voxweigh.workflows.validation import Validation
from voxweigh.workflows.weighing import Weigher

FORMAT = 1
BUNDLED = Path(__file__).parent.parent / "bundled"
BUNDLED_NAMES = ("gmm-baseline", "gmm", "ivector", "neural")
RECORD_FILE, MODEL_FILE, NETWORK_FILE = "system.json", "model.safetensors", "network.onnx"


class NetworkRecord(msgspec.Struct, frozen=True):
    name: str | None
    """Of an installed model; None if the network is in the system's own folder."""
    answers: Answers


class Record(msgspec.Struct, frozen=True):
    """The content of system.json."""

    format: int
    kind: Kind
    weighting: Weighting
    population: str
    ramps: Ramps
    weigher: Weigher
    validation: Validation
    network: NetworkRecord | None
    frame_model_sha256: str
    model_sha256: str
    settings: dict[str, Any]


@dataclass(frozen=True, eq=False)
class System:
    name: str
    folder: Path
    record: Record

    @cached_property
    def model(self) -> SpeakerModel:
        path = self.folder / MODEL_FILE
        try:
            if sha256_of(path) == self.record.model_sha256:
                return load_model(KINDS[self.record.kind].model, path)
        except (OSError, SafetensorError):
            pass
        raise InputError(f"{path}: is missing or is not this system's model; copy the system again")

    @property
    def listener(self) -> Listener:
        """Fails if the system's network is missing, or is not the one that it was calibrated on."""
        record, path = self.record, None
        if record.network:
            name = record.network.name
            path = model_path(name) if name else self.folder / NETWORK_FILE
            if name and not path.is_file():
                raise InputError(
                    f"{self.name}: its model is missing; run `voxweigh models install {name}`"
                )
            check_network(path, record)
        return Listener(record.kind, record.weighting, record.ramps, path)

    @property
    def can_be_fast(self) -> bool:
        """Whether its network is the one whose rounding is bundled."""
        path, network = self.listener.network, self.record.network
        if not path or not network or network.name != "campplus":
            return False
        from voxweigh.speakers.campplus.fast import quickened

        return quickened(open_network(path)) is not None


def load_system(system: PathLike | System | None = None) -> System:
    """A bundled system by name, or a folder made by `train`. None gives the best one at hand."""
    if isinstance(system, System):
        return system
    if system is None:
        system = "neural" if model_path("campplus").is_file() else "ivector"
    folder = BUNDLED / system if system in BUNDLED_NAMES else Path(system).absolute()
    if not (folder / RECORD_FILE).is_file():
        raise InputError(
            f"{system}: is no system; choose {', '.join(BUNDLED_NAMES)} or a folder made by `train`"
        )
    name = str(system) if system in BUNDLED_NAMES else str(folder)
    return _load(name, folder, (folder / RECORD_FILE).stat().st_mtime_ns)


def read_record(folder: Path) -> Record:
    path = folder / RECORD_FILE
    try:
        fields = msgspec.json.decode(path.read_bytes(), type=dict[str, Any])
        if fields.get("format") != FORMAT:
            raise InputError(
                f"{path}: has format {fields.get('format')}, not {FORMAT}; upgrade voxweigh"
            )
        record = msgspec.convert(fields, Record)
    except (OSError, msgspec.MsgspecError) as error:
        raise InputError(f"{path}: cannot be read ({error}); copy the system again") from error
    if record.frame_model_sha256 != frame_model_sha256():
        raise InputError(f"{path}: was calibrated with another frame model; train it again")
    return record


def check_network(path: Path, record: Record) -> None:
    if not record.network or not _gives(open_network(path), record.network.answers):
        raise InputError(
            f"{path}: does not give the embeddings that this system was calibrated on; "
            "get the right model, or fit a system to this one with `train --kind neural --model`"
        )


@lru_cache(maxsize=2)
def _gives(network: Network, answers: Answers) -> bool:
    return network.gives(answers)


@cache
def frame_model_sha256() -> str:
    """Of all that is learned and shared by every system."""
    shared = WEIGHTS_PATH.read_bytes() + USUAL_CHANNELS_PATH.read_bytes()
    return hashlib.sha256(shared).hexdigest()


@lru_cache(maxsize=8)
def _load(name: str, folder: Path, modified_ns: int) -> System:
    return System(name, folder, read_record(folder))
