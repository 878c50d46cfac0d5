"""The level's scenery, as one mesh for each of its materials, and the small things that stand all over it."""

import random
from math import sin, tau

from kit import Mesh, at, circle, dim, mix, rgb

SEEDED = random.Random(11)
IRON, OAK, STONE, ROPE = rgb(0x34363E), rgb(0x4A3526), rgb(0xC9C4BC), rgb(0x8A7650)
SEA_LEVEL = -1.6

# `solid` is never drawn: it is the simpler shape that things collide with.
NAMES = "cobbles masonry plaster planks slates trim windows rock turf solid".split()
LAYERS = {name: Mesh() for name in NAMES}
cobbles, masonry, plaster, planks, slates, trim, windows, rock, turf, solid = LAYERS.values()


def wall(xs, ys, zs, color=STONE):
    masonry.box(xs, ys, zs, color, dim(color, 0.45))
    solid.box(xs, ys, zs)


def barrel(x, y, z):
    wood = dim(rgb(0x8A6240), SEEDED.uniform(0.6, 1))
    with at(x, y, z, SEEDED.uniform(0, 90)):
        trim.lathe([(0.32, 0), (0.41, 0.3), (0.41, 0.65), (0.32, 0.95)], wood)
        for height in (0.24, 0.66):
            trim.lathe([(0.42, height), (0.42, height + 0.06)], IRON, caps=False)
        solid.lathe([(0.4, 0), (0.4, 0.95)], sides=6)


def crate(x, y, z, side, yaw):
    half = side / 2
    with at(x, y, z, yaw):
        planks.box((-half, half), (0, side), (-half, half), rgb(0xE0C8A8))
        solid.box((-half, half), (0, side), (-half, half))
        for turn in range(0, 360, 90):
            with at(yaw=turn):
                for edge in (-1, 1):
                    trim.panel(edge * (half - 0.05), 0, half + 0.01, 0.12, side, OAK)
                    trim.panel(0, half - 0.05 + edge * (half - 0.05), half + 0.012, side, 0.1, OAK)


def hanging(start, end, sag, steps):
    """The points of a rope."""
    points = (mix(start, end, step / steps) for step in range(steps + 1))
    return [(x, y - sag * sin(tau / 2 * step / steps), z) for step, (x, y, z) in enumerate(points)]


def boulder(x, y, z, radius, height, taper=0.45, sides=7, shade=1):
    profile = [(1, 0), (0.95, 0.35), (0.5 + taper / 2, 0.75), (taper, 1)]

    def rough(point, top):
        wobble = SEEDED.uniform(0.82, 1.15)
        return point[0] * wobble, point[1] + (0 if top else SEEDED.uniform(-0.1, 0.1) * height), point[2] * wobble

    rings = [
        [rough(point, up == 1) for point in circle(radius * out, height * up, sides, row * 0.3)]
        for row, (out, up) in enumerate(profile)
    ]
    with at(x, y, z, SEEDED.uniform(0, 360)):
        rock.loft(rings, [dim((1, 1, 1), light * shade) for light in (0.25, 0.5, 0.8, 1)])


def footbridge(y, zs):
    """Along Z, with a parapet on each side."""
    cobbles.box((-2, 2), (y - 0.5, y), zs)
    solid.box((-2, 2), (y - 0.5, y), zs)
    for side in (-1, 1):
        wall((side * 2, side * 2.4), (y - 1.2, y + 0.8), zs)
        trim.box((side * 1.94, side * 2.46), (y + 0.8, y + 0.92), zs, dim(STONE, 0.5))
