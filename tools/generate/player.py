#!/usr/bin/env python3
"""Makes the player's footstep and pointer, and the Ogg file that the audio tests decode (this needs oggenc)."""

import math
import random

from files import RATE, ogg, png, wav, write


def footstep():
    """The thud of a heel, then the softer scuff of the sole."""
    noise = random.Random(1)
    length, muffled, samples = 0.2, 0.0, []
    for index in range(int(length * RATE)):
        time = index / RATE
        muffled += 0.22 * (noise.uniform(-1, 1) - muffled)
        thud = math.sin(math.tau * (110 - 180 * time) * time) * math.exp(-time / 0.022)
        grit = muffled * (1.6 * math.exp(-time / 0.015) + 0.5 * math.exp(-(((time - 0.07) / 0.025) ** 2)))
        samples.append((thud + grit) * min(1, time / 0.002) * (1 - time / length))
    peak = max(map(abs, samples))
    return wav([(0.8 * sample / peak,) for sample in samples])


def tones():
    """Half a second of 440 Hz on the left and 880 Hz on the right, at half of full scale."""
    frames = [[0.5 * math.sin(math.tau * hertz * index / RATE) for hertz in (440, 880)] for index in range(RATE // 2)]
    return ogg(frames, 4)


def pointer():
    """A gold arrowhead with a dark edge, whose tip is at pixel (2, 2)."""
    size, corners = 32, [(3, 3), (27, 13), (16, 16), (13, 27)]
    edges = list(zip(corners, corners[1:] + corners[:1]))

    def signed_distance(x, y):
        nearest, inside = math.inf, False
        for (ax, ay), (bx, by) in edges:
            along = ((x - ax) * (bx - ax) + (y - ay) * (by - ay)) / math.dist((ax, ay), (bx, by)) ** 2
            along = min(max(along, 0), 1)
            nearest = min(nearest, math.dist((x, y), (ax + along * (bx - ax), ay + along * (by - ay))))
            inside ^= (ay > y) != (by > y) and x < ax + (y - ay) * (bx - ax) / (by - ay)
        return -nearest if inside else nearest

    def pixel(x, y):
        distance = signed_distance(x + 0.5, y + 0.5)
        fill, opacity = (min(max(edge - distance, 0), 1) for edge in (0.5, 2.2))
        gold = (255, 217, 130) if x >= y else (226, 164, 70)
        return bytes([round(dark + (light - dark) * fill) for dark, light in zip((40, 26, 16), gold)] + [round(255 * opacity)])

    return png(size, size, pixel)


write("scripts/sounds/footstep.wav", footstep())
write("scripts/images/pointer.png", pointer())
write("tests/io/tones.ogg", tones())
