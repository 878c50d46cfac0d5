#!/usr/bin/env python3
"""Makes the pickup's chime: two bell notes, a fourth apart."""

import math

from files import RATE, wav, write

SECONDS = 0.4
NOTES = [(0.0, 988), (0.07, 1319)]  # when it starts, and its hertz


def bell(age, hertz):
    tone = math.sin(math.tau * hertz * age) + 0.25 * math.sin(math.tau * 2 * hertz * age)
    return tone * min(age / 0.003, 1) * math.exp(-14 * age)


def sample(time):
    return 0.3 * sum(bell(time - start, hertz) for start, hertz in NOTES if time >= start)


write("scripts/sounds/pickup.wav", wav([(sample(n / RATE),) for n in range(int(RATE * SECONDS))]))
