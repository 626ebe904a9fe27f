"""The largest audio that is read. Each limit is well above what casework brings."""

from voxweigh.errors import InputError

MAX_HOURS = 12
MIN_RATE_HZ = 4_000
MAX_RATE_HZ = 384_000
MAX_CHANNELS = 32
MAX_SAMPLES = 3_000_000_000
"""Over all channels that are read: 12 GB of scratch space, or four hours of 96 kHz stereo."""


def check_layout(sample_rate: float, channels: int) -> None:
    if not MIN_RATE_HZ <= sample_rate <= MAX_RATE_HZ:
        raise InputError(
            f"the sample rate of {sample_rate} Hz is outside {MIN_RATE_HZ}-{MAX_RATE_HZ} Hz; "
            "check that it is right, and resample a copy if so"
        )
    if channels > MAX_CHANNELS:
        raise InputError(
            f"{channels} channels are over the limit of {MAX_CHANNELS}; export the one you need"
        )


def check_length(seconds: float, samples: float) -> None:
    if seconds > MAX_HOURS * 3600:
        raise InputError(f"the audio is over the limit of {MAX_HOURS} hours; split it")
    if samples > MAX_SAMPLES:
        raise InputError(
            f"the audio is over the limit of {MAX_SAMPLES:,} samples; choose one channel with "
            "--channel N, or split it"
        )
