#!/usr/bin/env python3
"""Makes the demo's sheet of grass swaying in the wind."""

import random
from math import sin, tau

from effects import clamp, save

SIDE, FRAMES = 64, 12
SEEDED = random.Random(3)
# Each blade's root, lean, height, place in the sway, and shade.
BLADES = [
    (root, root * 1.1 + SEEDED.uniform(-0.15, 0.15), SEEDED.uniform(0.5, 0.97), SEEDED.uniform(0, 1.2), SEEDED.uniform(0.7, 1))
    for root in (SEEDED.uniform(-0.3, 0.3) for _ in range(15))
]


def pixel(x, y):
    across, up = (x % SIDE + 0.5) / SIDE * 2 - 1, 1 - (y + 0.5) / SIDE
    for root, lean, height, lag, shade in BLADES:
        along = up / height
        middle = root + (lean + 0.16 * sin(tau * (x // SIDE) / FRAMES + lag)) * along**2
        if along < 1 and abs(across - middle) < 0.05 * (1 - along**2) + 0.012:
            light = shade * clamp(0.45 + 0.6 * along)
            return 0.5 * light, 0.68 * light, 0.28 * light, 1
    return 0.3, 0.42, 0.17, 0


if __name__ == "__main__":
    save("../content/demo/sprites/grass.png", SIDE * FRAMES, SIDE, pixel)
