"""Make trials whose two sides are damaged alike, for accuracy.py.

    shared_damage.py DATA OUT [--split test]

Each session gives a known recording (20 s) and a questioned one (12 s) in each condition.
Conditions named harsh_... are written here apart from the simulator, which has relatives of them.
Those named unseen_... use kinds of damage that no training scene has, and the blind_... ones were
besides not tried until the systems were final.
"""

import argparse
import zlib
from functools import partial
from itertools import permutations
from pathlib import Path

import numpy as np
import soundfile
from scipy import signal

from voxweigh import load
from voxweigh.audio.manifests import read_speech
from voxweigh.audio.tables import read_table, write_table
from voxweigh.dsp.frames import WIDE_RATE
from voxweigh.simulate import codecs
from voxweigh.simulate.steps import Band, Codec, Excerpt, Noise, Room, Speed, degrade
from voxweigh.workflows.parallel import run_jobs
from voxweigh.workflows.training.copies import grouped, sex_of

UNSEEN_CODECS = {
    "g723.1": codecs.CodecFormat("g723_1", "g723_1", 8000, (6300,)),
    "nellymoser": codecs.CodecFormat("nellymoser", "flv", 8000, (16_000,)),
    "adpcm": codecs.CodecFormat("adpcm_ima_wav", "wav", 8000, (32_000,)),
    "realaudio": codecs.CodecFormat("real_144", "rm", 8000, (8000,)),
    "wma": codecs.CodecFormat("wmav2", "asf", 16_000, (24_000,)),
}


class Radio:
    """A narrow, overdriven channel."""

    def apply(self, samples, chance):
        narrow = Band(450, 2400, 6).apply(samples, chance)
        return Band(400, 2600, 4).apply(np.tanh(2 * narrow / narrow.std()), chance)


class Suppressor:
    """Spectral subtraction, as in a phone or a meeting program."""

    def apply(self, samples, chance):
        _, _, spectrum = signal.stft(samples, nperseg=512)
        noise = np.percentile(abs(spectrum), 30, axis=1, keepdims=True)
        gain = np.maximum(1 - 2.5 * noise / (abs(spectrum) + 1e-9), 0.03)
        return signal.istft(spectrum * gain, nperseg=512)[1].astype(np.float32)


class Echoes:
    """A pipe or a loudspeaker's box (2 ms), and a slap (90 ms)."""

    def apply(self, samples, chance):
        ringing = signal.lfilter([1], np.r_[1, np.zeros(31), -0.7], samples)
        return (ringing + 0.4 * np.roll(ringing, 1440)).astype(np.float32)


class Pocket:
    """Cloth over the microphone: 18 dB an octave are lost above 700 Hz."""

    def apply(self, samples, chance):
        muffled = signal.sosfilt(signal.butter(3, 700, fs=WIDE_RATE, output="sos"), samples)
        return Noise(("white",), 45).apply(muffled.astype(np.float32), chance)


class Flutter:
    """A worn tape, whose speed swings by 3 % seven times a second."""

    def apply(self, samples, chance):
        times = np.arange(len(samples))
        swing = 0.03 * np.sin(2 * np.pi * 7 * times / WIDE_RATE)
        return np.interp(times + np.cumsum(swing), times, samples).astype(np.float32)


class Holes:
    """A starved transform codec, which keeps the strongest tenth of each frame's bins."""

    def apply(self, samples, chance):
        _, _, spectrum = signal.stft(samples, nperseg=512)
        kept = abs(spectrum) > np.percentile(abs(spectrum), 90, axis=0)
        return signal.istft(spectrum * kept, nperseg=512)[1].astype(np.float32)


class Loudspeaker:
    """Played through a small, rattling speaker that rings at 900 and 2,700 Hz."""

    def apply(self, samples, chance):
        thin = Band(500, 5000, 2).apply(samples, chance)
        rings = sum(signal.lfilter(*signal.iirpeak(hz, 8, WIDE_RATE), thin) for hz in (900, 2700))
        sound = (thin + 3 * rings) / thin.std()
        return (sound + 0.15 * abs(sound)).astype(np.float32)


class Stretch:
    """Sped up by a sixth at the same pitch, by leaving out stretches, as a message player does."""

    def apply(self, samples, chance):
        grains = np.lib.stride_tricks.sliding_window_view(samples, 640)[::373] * np.hanning(640)
        return (grains[1:, :320] + grains[:-1, 320:]).ravel().astype(np.float32)


class Concealment:
    """Of every five packets, one is lost on average and replaced by the one before it."""

    def apply(self, samples, chance):
        packets = samples[: len(samples) // 320 * 320].reshape(-1, 320)
        arrived = np.arange(len(packets)) * (chance.random(len(packets)) > 0.2)
        return packets[np.maximum.accumulate(arrived)].ravel()


class SlopeOverload:
    """A delta modulator, as in a headset or an intercom, that cannot follow steep slopes."""

    def apply(self, samples, chance):
        slopes = np.diff(samples, prepend=0)
        limited = slopes.clip(-0.5 * slopes.std(), 0.5 * slopes.std())
        return signal.lfilter([1], [1, -0.97], limited).astype(np.float32)


class Buzz:
    """A mobile phone's interference: pulses 217 times a second, 15 dB under the speech."""

    def apply(self, samples, chance):
        pulses = (np.arange(len(samples)) * 217 / WIDE_RATE % 1 < 1 / 8) - 1 / 8
        return (samples + 0.18 * samples.std() * pulses / pulses.std()).astype(np.float32)


def conditions(data, split):
    def materials(kind):
        folder = data / kind / ("test" if split == "test" else "train")
        return [
            row | {"path": str(folder / row["path"])} for row in read_table(folder / "manifest.csv")
        ]

    def noise(kind, snr_db):
        return Noise(
            (next(row["path"] for row in materials("noise") if row["kind"] == kind),), snr_db
        )

    room = min(materials("rir"), key=lambda row: abs(float(row["rt60"]) - 0.6))
    line = Band(300, 3400)
    return {
        "gsm": (noise("street", 15), line, Codec("gsm")),
        "amr": (line, Codec("amr-nb")),
        "babble": (noise("babble", 5),),
        "music": (noise("music", 5),),
        "room": (Room(room["path"]), noise("hum", 15)),
        "harsh_radio": (Noise(("white",), 20), Radio()),
        "harsh_suppressor": (noise("office", 10), Suppressor()),
        "harsh_echoes": (Echoes(),),
        "harsh_pitch": (Speed(1.25),),
        "harsh_pocket": (Pocket(),),
        "harsh_tandem": (line, Codec("amr-nb"), Codec("gsm"), Codec("wma")),
        "harsh_holes": (Holes(),),
        "harsh_loudspeaker": (Loudspeaker(),),
        "unseen_g723": (line, Codec("g723.1")),
        "unseen_nellymoser": (noise("office", 20), Codec("nellymoser")),
        "unseen_flutter": (Flutter(),),
        "blind_stretch": (Stretch(),),
        "blind_concealment": (line, Codec("g711-alaw"), Concealment()),
        "blind_overload": (SlopeOverload(),),
        "blind_buzz": (Buzz(), Codec("adpcm")),
        "blind_realaudio": (line, Codec("realaudio")),
    }


def make_session(chains, out, session):
    codecs.CODECS.update(UNSEEN_CODECS)
    first, last = (degrade(load(entry.item), ()) for entry in (session[0], session[-1]))
    for name, chain in chains.items():
        for side, source, steps in (
            ("known", first, (Excerpt(20), *chain)),
            ("questioned", last, (Excerpt(12), *chain)),
        ):
            path = audio_path(session, name, side)
            samples = degrade(source, steps, seed=zlib.crc32(path.encode())).samples
            soundfile.write(out / path, 0.7 * samples / abs(samples).max(), WIDE_RATE)


def audio_path(session, condition, side):
    return f"audio/{session[0].speaker}-{session[0].session}-{condition}-{side}.flac"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--split", default="test")
    args = parser.parse_args()

    entries = read_speech(args.data / "speech" / args.split / "manifest.csv")
    sessions = grouped(entries, lambda entry: (entry.speaker, entry.session))
    chains = conditions(args.data, args.split)
    (args.out / "audio").mkdir(parents=True, exist_ok=True)
    list(run_jobs(partial(make_session, chains, args.out), sessions, "Degrading"))
    rows = [
        (
            audio_path(q, name, "questioned"),
            audio_path(k, name, "known"),
            name,
            q[0].speaker,
            k[0].speaker,
            int(q[0].speaker == k[0].speaker),
        )
        for name in chains
        for q, k in permutations(sessions, 2)
        if sex_of(q[0]) == sex_of(k[0])
    ]
    columns = ("questioned", "known", "condition", "questioned_speaker", "known_speaker", "same")
    write_table(args.out / "key.csv", columns, rows)
    write_table(args.out / "trials.csv", columns[:2], (row[:2] for row in rows))


if __name__ == "__main__":
    main()
