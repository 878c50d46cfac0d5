#!/usr/bin/env python3
"""Draws the icon of a game that has none of its own: a lit candle."""

import math

from files import png, write

SIDE = 256


def box(x, y, half_width, half_height, radius):
    dx, dy = abs(x) - half_width + radius, abs(y) - half_height + radius
    return math.hypot(max(dx, 0), max(dy, 0)) + min(max(dx, dy), 0) - radius


def flame(x, y, size):
    """A drop that points up, with the middle of its round end at the origin."""
    narrowing = 1 + max(-y, 0) / size * 0.55
    return math.hypot(x * narrowing, y * (0.42 if y < 0 else 1)) - size


def pixel(column, row):
    x, y = column + 0.5 - SIDE / 2, row + 0.5 - SIDE / 2
    glow = math.exp(-(x * x + (y + 30) ** 2) / 5200)
    colour = (28 + 120 * glow, 24 + 58 * glow, 46 - 6 * glow)
    for distance, paint in [
        (box(x, y - 58, 34, 46, 10), (246 - y * 0.3, 232 - y * 0.45, 200 - y * 0.5)),
        (box(x, y - 6, 3, 9, 2), (60, 40, 36)),
        (flame(x, y + 28, 29), (255, 164, 48)),
        (flame(x, y + 21, 16), (255, 240, 176)),
    ]:
        cover = min(max(0.5 - distance, 0), 1)
        colour = [under + (over - under) * cover for under, over in zip(colour, paint)]
    return [round(channel) for channel in (*colour, 255 * min(max(0.5 - box(x, y, 124, 124, 52), 0), 1))]


write("engine/app/icon.png", png(SIDE, SIDE, pixel))
