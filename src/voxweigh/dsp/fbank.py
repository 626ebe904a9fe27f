"""Kaldi's log mel filter bank: 80 bands of 16 kHz audio, 25 ms Povey window, no dither."""

import numpy as np
from scipy import fft

from voxweigh.arrays import Array
from voxweigh.dsp.frames import WIDE_RATE, frame_blocks, frame_count
from voxweigh.long_arrays import joined

BANDS = 80
FRAME_LENGTH = 400
FFT_LENGTH = 512
PREEMPHASIS = np.float32(0.97)
LOWEST_HZ = 20
POWER_FLOOR = np.finfo(np.float32).eps


def hz_to_mel(hz: Array | float) -> Array:
    return np.asarray(1127 * np.log1p(np.divide(hz, 700)))


_EDGES_MEL = np.linspace(hz_to_mel(LOWEST_HZ), hz_to_mel(WIDE_RATE / 2), BANDS + 2)
BAND_CENTRES_HZ = 700 * np.expm1(_EDGES_MEL[1:-1] / 1127)
_BINS_MEL = hz_to_mel(fft.rfftfreq(FFT_LENGTH, 1 / WIDE_RATE))
_DISTANCES = abs(_BINS_MEL[:, None] - _EDGES_MEL[1:-1]) / (_EDGES_MEL[1] - _EDGES_MEL[0])
_FILTERS = np.maximum(1 - _DISTANCES, 0).astype(np.float32)
_WINDOW = (np.hanning(FRAME_LENGTH) ** 0.85).astype(np.float32)


def fbank(samples: Array) -> Array:
    """Natural logarithm of the power in each band, shape (frames, 80), from 16 kHz samples."""
    count = frame_count(len(samples), WIDE_RATE)
    blocks = frame_blocks(samples.astype(np.float32, copy=False), WIDE_RATE, FRAME_LENGTH, count)
    return joined(map(_block_fbank, blocks)) if count else np.zeros((0, BANDS), np.float32)


def _block_fbank(frames: Array) -> Array:
    padded = np.zeros((len(frames), FFT_LENGTH), np.float32)
    # The window is zero at the first sample, so that one needs no pre-emphasis of its own.
    emphasised = padded[:, 1:FRAME_LENGTH]
    np.subtract(frames[:, 1:], PREEMPHASIS * frames[:, :-1], out=emphasised)
    emphasised -= (1 - PREEMPHASIS) / FRAME_LENGTH * np.einsum("ij->i", frames)[:, None]
    emphasised *= _WINDOW[1:]
    power = np.square(np.abs(fft.rfft(padded)))
    return np.asarray(np.log(np.maximum(power @ _FILTERS, POWER_FLOOR)))
