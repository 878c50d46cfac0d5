#!/usr/bin/env python3
"""Writes the height map and the plants of content/highlands."""

import random
import struct
import sys
import zlib
from math import cos, exp, floor, hypot, sin, tau
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent / "showcase"))
from files import write
from kit import CONTENT, Mesh, circle, dim, mix, rgb, unit

PACK = CONTENT / "highlands"
SIDE = 513
dice = random.Random(11)
LATTICE = [dice.uniform(-1, 1) for _ in range(256 * 256)]


def noise(x, z):
    """From -1 to 1, with its slope along each axis."""
    left, far = floor(x), floor(z)
    x, z = x - left, z - far
    a, b, c, d = (LATTICE[(far + j) % 256 * 256 + (left + i) % 256] for j in (0, 1) for i in (0, 1))
    u, v, twist = x * x * (3 - 2 * x), z * z * (3 - 2 * z), a - b - c + d
    height = a + (b - a) * u + (c - a) * v + twist * u * v
    return height, 6 * x * (1 - x) * (b - a + twist * v), 6 * z * (1 - z) * (c - a + twist * u)


def mountains(x, z):
    """Ridges, with less of the fine detail where the ground is already steep, as erosion leaves it."""
    total, weight, along, across = 0, 0.5, 0, 0
    for octave in range(7):
        height, dx, dz = noise(x, z)
        along, across = along + dx, across + dz
        total += weight * (1 - abs(height) * 1.5 if octave < 3 else height) / (1 + 0.12 * (along**2 + across**2))
        x, z, weight = 1.6 * x - 1.2 * z + 7.3, 1.2 * x + 1.6 * z + 2.9, weight * 0.5
    return total


def height(x, z):
    """A winding valley with a lake, at shares of the map from -0.5 to 0.5."""
    off_valley = abs(x - 0.07 * sin(z * 9 - 0.6)) + max(0, -z - 0.14) * 0.9
    rise = 1 - exp(-((off_valley / 0.25) ** 2))
    lake = exp(-((hypot((x + 0.02) * 1.5, z - 0.07) / 0.11) ** 2))
    knoll = exp(-((hypot(x - 0.03, z - 0.3) / 0.07) ** 2))
    rough = mountains(x * 6 + 40, z * 6 + 17)
    return 0.055 + rise * 0.2 + rough * (0.09 + 0.85 * rise) - 0.085 * lake + 0.075 * knoll


def height_map():
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    lines, above = [], bytes(2 * SIDE)
    for row in range(SIDE):
        heights = (height(column / (SIDE - 1) - 0.5, row / (SIDE - 1) - 0.5) for column in range(SIDE))
        # Twelve bits are enough, and pack smaller.
        line = b"".join(struct.pack(">H", round(min(max(it, 0), 1) * 4095) << 4) for it in heights)
        lines.append(bytes([2, *((byte - other) % 256 for byte, other in zip(line, above))]))
        above = line
    header = struct.pack(">IIBBBBB", SIDE, SIDE, 16, 0, 0, 0, 0)
    chunks = chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(b"".join(lines), 9)) + chunk(b"IEND", b"")
    write(PACK / "heights.png", b"\x89PNG\r\n\x1a\n" + chunks)


def fir(name, tiers, sides):
    mesh, dark, light = Mesh(), rgb(0x1C3820), rgb(0x4A7438)
    if tiers > 2:
        mesh.lathe([(0.3, -0.6), (0.2, 3)], rgb(0x4A3626), 5, caps=False)
    for tier in range(tiers):
        share = tier / tiers
        foot, radius = 1.6 + 9.6 * share, 2.7 * (1 - share) + 0.25
        hem = circle(radius, foot, sides, tier * 0.37)
        if tiers > 2:
            hem = [(x * 0.66, y + 0.5, z * 0.66) if i % 2 else (x, y - dice.random() * 0.4, z) for i, (x, y, z) in enumerate(hem)]
        tip = (0, min(12.4, foot + 9.6 / tiers * 2.2), 0)
        for step in range(sides):
            edge = [mix(dark, light, 0.75 if i % 2 == 0 else 0.3) for i in (step - 1, step)]
            mesh.face([hem[step - 1], hem[step], tip], [*edge, mix(dark, light, share * 0.6 + 0.1)])
            if tiers > 2:
                mesh.face([hem[step], hem[step - 1], (0, foot + 0.6, 0)], dim(dark, 0.6))
    mesh.save(name, PACK, 1, NORMAL=lambda x, y, z: unit((x, 0.6 * hypot(x, z) + 0.05, z)))


def tuft():
    mesh = Mesh()
    for _ in range(9):
        turn, facing, reach, tall = dice.random() * tau, dice.random() * tau, dice.random() * 0.3, dice.uniform(0.25, 0.55)
        x, z, dx, dz = reach * cos(turn), reach * sin(turn), 0.022 * cos(facing), 0.022 * sin(facing)
        root, tip = rgb(0x4E6E2C), mix(rgb(0x86A844), rgb(0xB8B45C), dice.random())
        mesh.sheet([(x - dx, -0.03, z - dz), (x + dx, -0.03, z + dz), (x * 1.6, tall, z * 1.6)], [root, root, tip])
    # It is lit as the ground under it is.
    mesh.save("grass", PACK, 1, NORMAL=lambda *_: (0, 1, 0))


def boulder():
    mesh = Mesh()
    profile = [(0.9, -0.4), (1, 0.1), (0.8, 0.55), (0.35, 0.8)]
    rings = [[dim(point, dice.uniform(0.8, 1.15)) for point in circle(radius, y, 7, y)] for radius, y in profile]
    mesh.loft(rings, [rgb(code) for code in (0x4C5040, 0x6C6A62, 0x88847C, 0x949088)])
    mesh.save("boulder", PACK, 1)


fir("fir", 8, 14)
fir("far_fir", 2, 5)
tuft()
boulder()
height_map()
