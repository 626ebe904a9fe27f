"""The choices that shape a system. They are stored with it."""

from collections.abc import Mapping
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from voxweigh.errors import InputError
from voxweigh.quality.weights import Weighting
from voxweigh.speakers.kinds import Kind


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    kind: Kind = "gmm"
    weights: Weighting = "learned"
    plain_calibration: bool = False
    components: Literal[8, 16, 32, 64, 128, 256, 512, 1024, 2048] | None = None
    copies: Annotated[int, Meta(ge=2, le=1000)] = 12
    """Of each background voice."""
    scenes: Annotated[int, Meta(ge=10, le=600)] = 540
    """For calibration."""
    hold_out: Annotated[int, Meta(ge=0)] | None = None
    population: str | None = None
    seed: Annotated[int, Meta(ge=0)] = 0

    @classmethod
    def checked(cls, values: Mapping[str, object]) -> "Settings":
        try:
            return msgspec.convert(values, cls)
        except msgspec.ValidationError as error:
            raise InputError(
                f"a training setting is wrong: {error}; see `voxweigh train --help`"
            ) from error
