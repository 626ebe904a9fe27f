"""A stand-in population for the tutorial: the synthetic voice B at twelve speeds.

    python examples/make_population.py FOLDER

Each speed counts as a speaker, and each half of the recording as a session. That exercises every
step of a case, but is no population: a result that rests on it is worth nothing.
"""

import sys
from pathlib import Path

import voxweigh

SOURCE = Path(__file__).with_name("synthetic_questioned_b.opus")
SPEEDS = [0.72 * 1.062**number for number in range(12)]

folder, whole = Path(sys.argv[1]), voxweigh.load(SOURCE)
halves = (0, whole.seconds / 2), (whole.seconds / 2, whole.seconds)
rows = ["path,speaker,session,sex"]
for speaker, speed in enumerate(SPEEDS, 1):
    for session, half in enumerate(halves, 1):
        name = f"voice{speaker}_{session}.flac"
        voxweigh.degrade(
            voxweigh.load(whole, ranges=[half]),
            f"speed {speed:.3f}; microphone 3 seed={speaker}",
            out=folder / name,
        )
        rows.append(f"{name},voice{speaker},{session},F")
(folder / "speakers.csv").write_text("\n".join(rows) + "\n")
print(f"{folder / 'speakers.csv'}: {len(SPEEDS)} speakers, {len(rows) - 1} sessions")
