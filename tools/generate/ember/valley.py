"""The village's ground: its height map and splat map, its plants, and the edge of where heroes can walk."""

import random
import struct
import zlib
from math import atan2, cos, degrees, dist, floor, hypot, sin, tau

from buildings import IRON, PLANK, SNOW, STONE, TIMBER
from shapes import PACK, Model, Scenery, at, circle, dice, dim, mix, rgb, varied, write, write_solids

from files import png
from kit import Mesh

# These agree with `land` in scenes/village.toml.
SIZE, TALL, BLACK, MIDDLE_Z = 192, 64, -4, -30
EDGE = [(-23, 10), (-8, 12.5), (-1.3, 12.5), (-1.3, 19), (1.3, 19), (1.3, 12.5), (8, 12.5), (22, 10), (24, -4), (18, -15)]
EDGE += [(4, -18), (6, -24), (12, -30), (12, -38), (7, -44), (9, -52), (8, -60), (-8, -60), (-9, -52), (-13, -46)]
EDGE += [(-11, -38), (-2, -32), (-4, -24), (-4, -18), (-17, -16), (-25, -7)]
ROADS = [
    [(0, 14), (0, -20), (1.5, -26), (5.5, -32), (3, -38), (-3, -43), (-2, -50), (0, -60)],
    [(-18, -3), (-11, 2.5), (0, 0), (11, 3), (15, 3)],
    [(-9, -7), (0, 0), (9.5, -8)],
]
LATTICE = random.Random(3).choices([step / 50 - 1 for step in range(101)], k=64 * 64)


def ease(low, high, value):
    share = min(max((value - low) / (high - low), 0), 1)
    return share * share * (3 - 2 * share)


def noise(x, z):
    left, far = floor(x), floor(z)
    u, v = ease(0, 1, x - left), ease(0, 1, z - far)
    a, b, c, d = (LATTICE[(far + j) % 64 * 64 + (left + i) % 64] for j in (0, 1) for i in (0, 1))
    return a + (b - a) * u + (c - a) * v + (a - b - c + d) * u * v


def off_line(points, x, z):
    nearest = 1e9
    for (ax, az), (bx, bz) in zip(points, points[1:]):
        dx, dz = bx - ax, bz - az
        share = min(max(((x - ax) * dx + (z - az) * dz) / (dx * dx + dz * dz), 0), 1)
        nearest = min(nearest, hypot(x - ax - dx * share, z - az - dz * share))
    return nearest


def outside(x, z):
    """Metres beyond the edge, or 0."""
    crossings = sum((az > z) != (bz > z) and x < ax + (z - az) / (bz - az) * (bx - ax) for (ax, az), (bx, bz) in zip(EDGE, EDGE[1:] + EDGE))
    return 0 if crossings % 2 else off_line(EDGE + EDGE[:1], x, z)


def lake(x, z):
    return ease(12.5, 17, z + (x / 17) ** 2 + 0.5 * noise(x / 4, 9)) * ease(62, 50, z)


def height(x, z):
    out = outside(x, z)
    ridges = sum((1 - abs(noise(x / size + 9, z / size + 5))) * size / 40 for size in (34, 15, 6))
    land = 5 * ease(-20, -52, z) + ease(0.5, 12, out) * (2 + noise(x / 9, z / 9)) + ease(12, 58, out) * ridges * (16 + 14 * ease(-30, -90, z))
    return land + (-2.5 - land) * lake(x, z)


def cover(x, z):
    """Road, leafy wood, snow and snowy wood."""
    ragged = noise(x / 1.7, z / 1.7)
    wood = ease(1.2, 2.6, outside(x, z) + ragged * 0.6) * ease(11, 7, z) * ease(4, 7, hypot(x + 19, z + 15)) * ease(9, 11, hypot(x, z + 65))
    snow = ease(-24, -38, z + 4 * noise(x / 6, z / 6) + 2 * ragged)
    road = 0
    if abs(x) < 24 and -64 < z < 18:
        road = ease(1.9, 0.9, min(hypot(x, z) - 5.4, *(off_line(it, x, z) for it in ROADS)) + ragged * 0.45)
    return max(road * (1 - 0.55 * snow), ease(0, 0.1, lake(x, z))), wood, snow, wood * snow


def place(column, row, side):
    return (column / side - 0.5) * SIZE, (row / side - 0.5) * SIZE + MIDDLE_Z


def maps():
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    lines = []
    for row in range(SIZE + 1):
        shares = ((height(*place(column, row, SIZE)) - BLACK) / TALL for column in range(SIZE + 1))
        lines.append(b"\0" + b"".join(struct.pack(">H", round(min(it, 0.999) * 4096) << 4) for it in shares))
    header = struct.pack(">IIBBBBB", SIZE + 1, SIZE + 1, 16, 0, 0, 0, 0)
    chunks = chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(b"".join(lines), 9)) + chunk(b"IEND", b"")
    write(PACK / "images/heights.png", b"\x89PNG\r\n\x1a\n" + chunks)
    side = 2 * SIZE
    splat = png(side, side, lambda column, row: [round(it * 15) * 17 for it in cover(*place(column + 0.5, row + 0.5, side))])
    write(PACK / "images/ground.png", splat)


def tree(name, light, dark):
    it = Model(name)
    it.paint.lathe([(0.36, -0.5), (0.2, 0.5), (0.14, 2.6)], rgb(0x5A4030), 6, False)
    it.paint.ball((0, 3.7, 0), (1.35, 1.2, 1.35), rgb(light), rgb(dark), 7, 0.13)
    for step in range(4):
        with at(yaw=step * 90 + dice.uniform(-25, 25)):
            it.paint.ball((1.05, dice.uniform(2.4, 3), 0), (1, 0.8, 1), varied(rgb(light)), dim(rgb(dark), 0.7), 6, 0.15)
    it.save(f"plants/{name}")
    return it


def fir(name, top):
    it, needles = Model(name), rgb(0x24503C)
    it.paint.lathe([(0.25, -0.6), (0.18, 1.2)], TIMBER, 5, False)
    for tier in range(4):
        radius, y = 1.65 - tier * 0.34, 0.8 + tier * 1.05
        hem = [(x * (1 - step % 2 * 0.25), y + step % 2 * 0.25, z * (1 - step % 2 * 0.25)) for step, (x, _, z) in enumerate(circle(radius, 0, 10, tier * 0.5))]
        it.paint.loft([hem, circle(radius * 0.62, y + 0.55, 10, tier * 0.5), circle(0, y + 1.8, 10)], [needles, top, top], False)
    it.save(f"plants/{name}")


def tuft(name, petals=None):
    mesh = Mesh()
    dice.seed(name)
    for _ in range(3 if petals else 7):
        turn, facing, reach, tall = dice.random() * tau, dice.random() * tau, dice.uniform(0.05, 0.22), dice.uniform(0.18, 0.36)
        x, z, dx, dz = reach * cos(turn), reach * sin(turn), 0.035 * cos(facing), 0.035 * sin(facing)
        root, tip = rgb(0x587434), mix(rgb(0x90AC48), rgb(0xCCBC60), dice.random())
        mesh.sheet([(x - dx, 0, z - dz), (x + dx, 0, z + dz), (x * 1.7, tall, z * 1.7)], [root, root, tip])
        if petals:
            with at(x * 1.7, tall, z * 1.7):
                mesh.face(circle(0.06, 0, 5), rgb(petals))
    # It is lit as the ground under it is.
    mesh.save(f"plants/{name}", PACK, 1, NORMAL=lambda *_: (0, 1, 0))


def lump(seed, top, under, rough):
    it = Model(seed)
    it.paint.ball((0, 0.25, 0), (0.75, 0.65, 0.65), top, under, 7, rough)
    it.paint.ball((0.6, 0.1, 0.3), 0.42, top, under, 6, rough)
    return it


def furniture():
    fence, barrel, pumpkin, plank, post, ice = (Model(seed) for seed in range(6))
    fence.paint.beam((0, -0.3, 0), (0.03, 1, 0), 0.15, dim(PLANK, 0.7))
    for y in (0.38, 0.76):
        fence.paint.beam((0, y, 0), (0, y + dice.uniform(-0.05, 0.05), 1.6), 0.09, PLANK)
    barrel.paint.lathe([(0.33, 0), (0.42, 0.45), (0.33, 0.9)], [dim(PLANK, 0.5), PLANK, PLANK], 9)
    for y in (0.18, 0.66):
        barrel.metal.lathe([(0.4, y), (0.4, y + 0.06)], IRON, 9, False)
    pumpkin.paint.ball((0, 0.2, 0), (0.32, 0.24, 0.32), rgb(0xF08824), rgb(0x984010), 9)
    pumpkin.paint.beam((0, 0.4, 0), (0.05, 0.55, 0), 0.06, rgb(0x486028))
    plank.paint.block((-1.3, 1.3), (-0.1, 0.04), (-0.21, 0.21), PLANK, 0.02)
    post.paint.lathe([(0.14, -2.5), (0.13, 0.55)], [dim(TIMBER, 0.3), dim(PLANK, 0.8)], 6)
    ice.ice.crystals(5, 1.2, 0.4)
    return fence, barrel, pumpkin, plank, post, ice


def surroundings(trees):
    scenery, solids = Scenery(), [((0, -0.25, 15.5), (2.6, 0.5, 7.4), 0)]
    fence, barrel, pumpkin, plank, post, ice = furniture()
    bushes = [lump(1, rgb(0x88A03C), rgb(0x284420), 0.14), lump(2, rgb(0xD87830), rgb(0x5C2818), 0.14)]
    rock, drift = lump(3, dim(STONE, 1.2), dim(STONE, 0.3), 0.2), lump(4, SNOW, rgb(0x3C4458), 0.2)

    def put(model, x, z, scale=1, yaw=None):
        scenery.put(model, x, height(x, z), z, dice.uniform(0, 360) if yaw is None else yaw, scale)

    for (ax, az), (bx, bz) in zip(EDGE, EDGE[1:] + EDGE):
        length, yaw = dist((ax, az), (bx, bz)), degrees(atan2(bx - ax, bz - az))
        solids.append((((ax + bx) / 2, 3, (az + bz) / 2), (0.3, 12, length + 0.3), yaw))
        steps = max(round(length / 1.6), 1)
        for step in range(steps if max(az, bz) < 15 and (az, bz) != (-60, -60) else 0):
            x, z = ax + (bx - ax) * step / steps, az + (bz - az) * step / steps
            if min(az, bz) >= 10 or -19 < min(az, bz) <= max(az, bz) < -14:
                put(fence, x, z, 1, yaw)
            else:
                model = dice.choice([drift, drift, drift, ice] if z < -31 else [*bushes, rock])
                put(model, x - (bz - az) / length * 0.6, z + (bx - ax) / length * 0.6, dice.uniform(0.85, 1.4))
    for step in range(15):
        scenery.put(plank, dice.uniform(-0.06, 0.06), 0, 12.6 + step * 0.45, dice.uniform(-2, 2))
    for z in (12.5, 15.7, 18.9):
        for x in (-1.3, 1.3):
            scenery.put(post, x, 0, z)
    for x, z in ((-14.8, -6), (-15.6, -6.5), (13, -6.8), (18.2, 1.8), (-15.4, 1.2), (3, 11.4)):
        put(barrel, x, z)
        solids.append(((x, 0.5, z), (0.7, 1, 0.7), 0))
    for step in range(15):
        put(pumpkin, -16 + step % 5 * 1.4 + dice.uniform(-0.3, 0.3), 6.4 + step // 5 * 1.2 + dice.uniform(-0.2, 0.2), dice.uniform(0.7, 1.4))
    for index, (x, z) in enumerate(((-4.6, -14.5), (5.2, -14), (20, -4.5), (-21.5, 3), (17.5, 8), (15.5, -12))):
        put(trees[index % 3], x, z, 1.1)
        solids.append(((x, 1, z), (0.6, 2, 0.6), 0))
    for x, z in ((-7, 9.5), (7.5, 9.8), (9, 10.2), (6, -8.6), (-4.2, -8), (11.5, -3)):
        put(bushes[x > 7], x, z, 0.8)
    for x, z in ((1.5, -42), (-6, -48), (4, -50)):
        put(drift, x, z, 1.7)
        solids.append(((x, height(x, z) + 0.5, z), (2, 3, 2), 0))
    for _ in range(14):
        put(rock, dice.choice((-1, 1)) * dice.uniform(3, 16), dice.uniform(13.4, 14.4), dice.uniform(0.5, 1.1))
    scenery.save("village/surroundings")
    write_solids("village/solids", "The edge of the village, and what is solid in its surroundings.", solids)


def build():
    trees = [tree("maple", 0xF07828, 0x8C2418), tree("birch", 0xF8C840, 0x986420), tree("oak", 0xA8B040, 0x385428)]
    fir("fir", rgb(0x3C7048))
    fir("snowy_fir", SNOW)
    tuft("grass")
    tuft("daisies", 0xFFF4E0)
    tuft("asters", 0xC890F0)
    surroundings(trees)
    maps()
