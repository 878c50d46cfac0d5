#!/usr/bin/env python3
"""Makes the pickup's chime: two bell notes, a fourth apart."""

import math
import struct
import wave
from pathlib import Path

RATE = 22050
SECONDS = 0.4
NOTES = [(0.0, 988), (0.07, 1319)]  # when it starts, and its hertz


def bell(age, hertz):
    tone = math.sin(math.tau * hertz * age) + 0.25 * math.sin(math.tau * 2 * hertz * age)
    return tone * min(age / 0.003, 1) * math.exp(-14 * age)


def sample(time):
    return 0.3 * sum(bell(time - start, hertz) for start, hertz in NOTES if time >= start)


with wave.open(str(Path(__file__).resolve().parents[2] / "scripts/sounds/pickup.wav"), "wb") as out:
    out.setparams((1, 2, RATE, 0, "NONE", ""))
    out.writeframes(b"".join(struct.pack("<h", round(32767 * sample(n / RATE))) for n in range(int(RATE * SECONDS))))
