#!/usr/bin/env python3
"""Makes the images of the stock particle types, in scripts/particles/stock, and the hint bubbles in scripts/sprites."""

import random
from math import atan2, cos, exp, floor, hypot, sin, tau

from files import ROOT, png, write

SCRIPTS = ROOT / "scripts"
SEEDED = random.Random(7)
LATTICE = [[SEEDED.random() for _ in range(64)] for _ in range(64)]


def save(path, width, height, pixel):
    """`pixel(x, y)` gives red, green, blue and opacity from 0 to 1."""
    write(SCRIPTS / path, png(width, height, lambda x, y: [round(255 * clamp(c)) for c in pixel(x, y)]))


def cells(path, side, columns, rows, shape):
    """`shape(x, y, cell)` gives brightness and opacity, with x and y from -1 to 1 and y up."""

    def pixel(x, y):
        across, down = (x % side + 0.5) / side * 2 - 1, (y % side + 0.5) / side * 2 - 1
        light, opacity = shape(across, -down, x // side + y // side * columns)
        return light, light, light, opacity * (1 - smooth(0.88, 0.98, hypot(across, down)))

    save(path, side * columns, side * rows, pixel)


def clamp(value):
    return min(max(value, 0), 1)


def smooth(low, high, value):
    share = clamp((value - low) / (high - low))
    return share * share * (3 - 2 * share)


def noise(x, y):
    left, top = floor(x), floor(y)
    across, down = smooth(0, 1, x - left), smooth(0, 1, y - top)
    upper, lower = (
        LATTICE[row % 64][left % 64] * (1 - across) + LATTICE[row % 64][(left + 1) % 64] * across
        for row in (top, top + 1)
    )
    return upper * (1 - down) + lower * down


def clouds(x, y):
    return sum(noise(x * 2**octave + 11 * octave, y * 2**octave) / 2 ** (octave + 1) for octave in range(4)) * 16 / 15


def puff(x, y, cell):
    lumps = clouds(x * 2 + cell * 7, y * 2 + cell * 13)
    density = smooth(0, 0.75, 0.9 - hypot(x, y) + (lumps - 0.55) * 0.9)
    return 0.62 + 0.5 * lumps, density * (0.6 + 0.5 * lumps)


def flame(x, y, cell):
    rise = (y + 1) / 2
    x += (clouds(x * 1.5 + cell * 9, y * 1.4 + cell * 5) - 0.5) * (0.25 + 1.2 * rise)
    width = 0.62 * (1 - smooth(0.2, 1.1, rise)) + 0.03
    body = 1 - hypot(x / width, (y + 0.3) / (0.62 if y < -0.3 else 1.25))
    return 1, smooth(0, 0.75, body) * (0.45 + 0.8 * clouds(x * 4 + cell * 3, y * 1.5))


def star(x, y, _cell):
    rays = sum(exp(-abs(a) * 22) * clamp(1 - abs(b)) ** 2 for a, b in ((x, y), (y, x)))
    return 1, rays + exp(-hypot(x, y) ** 2 * 45) + 0.2 * clamp(0.85 - hypot(x, y)) ** 4


def ring(x, y, _cell):
    reach = hypot(x, y)
    ragged = 0.75 + 0.4 * noise(cos(atan2(y, x)) * 4 + 9, sin(atan2(y, x)) * 4 + 9)
    return 1, exp(-(((reach - 0.82) / (0.04 if reach > 0.82 else 0.13)) ** 2)) * ragged


def flake(x, y, cell):
    arms = cos(atan2(y, x) * 6 + cell * tau / 5) * 0.05 * cell
    return 1, 1 - smooth(0.3, 0.8, hypot(x, y) + arms + (noise(x * 2 + cell * 5, y * 2) - 0.5) * 0.3)


PAPER, INK, KEY, PRESSED = (0.98, 0.96, 0.9, 1), (0.16, 0.15, 0.2, 1), (0.78, 0.8, 0.85, 1), (1, 0.72, 0.25, 1)
# For each clip, the keys of its four frames: left, top, width, and whether it is down.
ARROWS = [(13, 6, 6), (20, 13, 6), (13, 13, 6), (6, 13, 6)]
HINTS = [
    [[(*key, index == frame) for index, key in enumerate(ARROWS)] for frame in range(4)],
    [[(6, 10, 20, frame >= 2)] for frame in range(4)],
    [[(13, 10, 6, frame >= 2)] for frame in range(4)],
]


def in_bubble(x, y):
    body = hypot(max(abs(x - 15.5) - 9.5, 0), max(abs(y - 13) - 7, 0)) <= 5.2
    return body or 24 < y < 31 and abs(x - 15.5) < 31 - y


def hint(x, y):
    keys, x, y = HINTS[y // 32][x // 32], x % 32, y % 32
    if not in_bubble(x, y):
        return 0, 0, 0, 0
    if not all(in_bubble(x + across, y + down) for across, down in ((1, 0), (-1, 0), (0, 1), (0, -1))):
        return INK
    for left, top, width, is_down in keys:
        if left <= x < left + width and top + is_down <= y < top + 6:
            is_face = left < x < left + width - 1 and top + is_down < y < top + 4 + is_down
            return (PRESSED if is_down else KEY) if is_face else INK
    return PAPER


if __name__ == "__main__":
    cells("particles/stock/puff.png", 64, 4, 2, puff)
    cells("particles/stock/flame.png", 64, 4, 2, flame)
    cells("particles/stock/star.png", 64, 1, 1, star)
    cells("particles/stock/ring.png", 128, 1, 1, ring)
    cells("particles/stock/flake.png", 16, 4, 1, flake)
    save("sprites/hints.png", 128, 32 * len(HINTS), hint)
