"""The dungeon: halls on pillars over a chasm, laid out in cells of two metres."""

from math import cos, sin, tau

from shapes import Model, Scenery, at, dice, dim, mix, rgb, varied, write_solids

STONE, DEEP, DARK, SNOW = rgb(0x8088A0), rgb(0x141C38), rgb(0x101018), rgb(0xDCE8F8)
# West, east, north and south, in metres. A hall has a tall north wall. Its other sides are low, so the camera sees in.
HALLS = {
    "entry": (-6, 6, -4, 6),
    "guard": (-10, 10, -26, -12),
    "crossing": (-8, 8, -48, -34),
    "west": (-38, -18, -52, -32),
    "east": (18, 36, -50, -32),
    "west_vault": (-34, -22, -24, -16),
    "east_vault": (22, 34, -24, -16),
    "throne": (-12, 12, -82, -60),
}
BRIDGES = [(-2, 2, -12, -4), (-2, 2, -34, -26), (-2, 2, -60, -48), (-18, -8, -42, -38), (8, 18, -42, -38)]
BRIDGES += [(-30, -26, -32, -24), (26, 30, -32, -24)]
PIT = (-32, -24, -46, -38)
PILLARS = [(x, z) for x in (-5, 5) for z in (-16, -22)] + [(x, z) for x in (23, 31) for z in (-37, -45)]
PILLARS += [(x, z) for x in (-8.5, 8.5) for z in (-65, -77)]
RINGS = {"crossing": 3.2, "east": 3, "throne": 5.5}


def cells(west, east, north, south):
    return {(x, z) for x in range(west + 1, east, 2) for z in range(north + 1, south, 2)}


def slabs(seed):
    it = Model(seed)
    it.paint.face([(-1, -0.05, 1), (1, -0.05, 1), (1, -0.05, -1), (-1, -0.05, -1)], dim(DEEP, 0.8))
    cut = dice.choice((-0.3, 0, 0.3))
    for north, south in ((-1, cut), (cut, 1)):
        split = dice.uniform(-0.45, 0.45)
        for west, east in ((-1, split), (split, 1)):
            color = varied(mix(dim(STONE, 0.75), rgb(0x787068), dice.random() * 0.6), 0.2)
            it.paint.block((west + 0.015, east - 0.015), (-0.05, 0), (north + 0.015, south - 0.015), color, 0.05)
    return it


def courses(it, foot, top, height, depth, shade=lambda _: STONE):
    """Masonry two metres wide, whose inner face is at z = 0."""
    for row in range(round((top - foot) / height)):
        joints, y = ((-1, -0.5, 0.5, 1), (-1, 0, 1))[row % 2], foot + row * height
        for west, east in zip(joints, joints[1:]):
            it.paint.block((west + 0.01, east - 0.01), (y, y + height), (-depth - dice.uniform(0, 0.06), dice.uniform(0, 0.07)), varied(shade(y), 0.22))


def parapet(seed):
    it = Model(seed)
    courses(it, 0, 0.6, 0.3, 0.4)
    courses(it, -2.1, 0, 0.7, 0.45, lambda y: mix(STONE, DEEP, -y / 3))
    it.paint.box((-1, 1), (-12, -2.1), (-0.3, 0), mix(STONE, DEEP, 0.8), DEEP)
    if seed % 2:
        it.paint.ball((0.2, 0.6, -0.2), (0.7, 0.09, 0.25), SNOW, sides=7, rough=0.15)
        for x in (-0.5, 0, 0.3):
            it.ice.crystal(x, 0, -0.55, dice.uniform(0.5, 1.1), 180)
    return it


def wall(ornament):
    it = Model(ornament)
    courses(it, 0, 4, 0.5, 0.6, lambda y: dim(STONE, 0.6 + y * 0.1))
    it.paint.block((-1, 1), (4, 4.25), (-0.75, 0.2), STONE)
    it.paint.ball((0, 4.25, -0.3), (1.1, 0.13, 0.45), SNOW, sides=7, rough=0.12)
    for _ in range(3):
        it.ice.crystal(dice.uniform(-0.9, 0.9), 4, 0.15, dice.uniform(0.3, 0.9), 180)
    if ornament == "window":
        arch = [(-0.32, 1.3), (0.32, 1.3), (0.32, 2.7), (0, 3.15), (-0.32, 2.7)]
        it.cold.face([(x, y, 0.09) for x, y in arch], DARK)
        it.paint.line([(x * 1.15, y, 0.1) for x, y in arch + arch[:1]], 0.16, STONE)
        it.paint.beam((0, 1.3, 0.1), (0, 3.1, 0.1), 0.07, DARK)
        it.paint.beam((-0.35, 2.3, 0.1), (0.35, 2.3, 0.1), 0.07, DARK)
    elif ornament == "banner":
        cloth, gold = rgb(0xA02C40), rgb(0xE0B048)
        it.paint.face([(x, y, 0.12) for x, y in ((-0.45, 1.5), (0, 1.05), (0.45, 1.5), (0.45, 3.5), (-0.45, 3.5))], cloth)
        it.metal.face([(x, y, 0.14) for x, y in ((0, 2), (0.24, 2.4), (0, 3), (-0.24, 2.4))], gold)
        it.metal.beam((-0.6, 3.5, 0.14), (0.6, 3.5, 0.14), 0.08, gold)
    return it


def pillar(top):
    it = Model(top)
    it.paint.block((-0.62, 0.62), (0, 0.35), (-0.62, 0.62), STONE, 0.1)
    it.paint.lathe([(0.5, 0.35), (0.42, 0.55), (0.38, top - 0.4), (0.55, top - 0.15), (0.55, top)], [dim(STONE, 0.6), STONE, STONE, STONE, STONE])
    with at(y=top):
        it.ice.crystals(4, 0.9, 0.25)
    return it


def ring(radius):
    it = Model(radius)
    for step in range(32):
        with at(yaw=step * 360 / 32):
            half = radius * tau / 64
            it.paint.block((-half, half), (-0.02, 0.025), (radius - 0.3, radius + 0.3), varied(rgb(0x404868)), 0.02)
            if step % 2:
                it.ice.line([(-0.12, 0.02, radius - 0.15), (dice.choice((-0.1, 0.14)), 0.02, radius), (0.05, 0.02, radius + 0.17)], 0.05, SNOW)
    points = [(0.9 * radius * sin(step * 3 * tau / 8), 0, 0.9 * radius * cos(step * 3 * tau / 8)) for step in range(9)]
    it.metal.line(points, 0.045, rgb(0xB89858))
    return it


def throne():
    it = Model("throne")
    it.paint.block((-2.6, 2.6), (0, 0.25), (-1.2, 1.6), STONE, 0.08)
    it.paint.block((-1.3, 1.3), (0, 1.1), (-1, 0.8), dim(STONE, 0.6), 0.1)
    for step in range(-4, 5):
        it.ice.crystal(step * 0.42, 0.2, -0.6, 5.6 - abs(step) * 0.8, -step * 5)
    return it


def runs(edges):
    """Joins neighbouring cells' edges. Each is (across, along), and a run is (across, from, to)."""
    found = []
    for across, along in sorted(edges):
        if found and found[-1][0] == across and found[-1][2] == along - 1:
            found[-1][2] = along + 1
        else:
            found.append([across, along - 1, along + 1])
    return found


def build():
    floor = set().union(*(cells(*area) for area in [*HALLS.values(), *BRIDGES])) - cells(*PIT)
    backs = {(x, north + 1) for west, east, north, _ in HALLS.values() for x in range(west + 1, east, 2)}
    paving, parapets = [slabs(seed) for seed in range(7)], [parapet(seed) for seed in range(3)]
    walls, column = [wall(it) for it in ("plain", "window", "plain", "banner")], pillar(2.4)
    post, crystals, spire, drift = Model(1), Model(2), Model(3), Model(4)
    post.paint.block((-0.36, 0.36), (-12, 0.9), (-0.36, 0.36), STONE, 0.12)
    crystals.ice.crystals(6, 1.3, 0.45)
    spire.paint.lathe([(1.5, -8), (1.1, -3), (0.8, 0)], [DEEP, mix(DEEP, STONE, 0.15), mix(DEEP, STONE, 0.5)], 6)
    spire.ice.crystals(6, 2.2, 0.7)
    drift.paint.ball((0, 0, 0), (1, 0.16, 0.7), SNOW, sides=9, rough=0.18)
    rings, seat = {name: ring(radius) for name, radius in RINGS.items()}, throne()
    dice.seed("barrow")

    # A model for each hall and what is nearest to it, so that those out of sight are not drawn.
    sceneries = {name: Scenery() for name in HALLS}
    middles = {name: ((west + east) / 2, (north + south) / 2) for name, (west, east, north, south) in HALLS.items()}

    def put(model, x, y, z, yaw=0, scale=1):
        nearest = min(middles, key=lambda name: (middles[name][0] - x) ** 2 + (middles[name][1] - z) ** 2)
        sceneries[nearest].put(model, x, y, z, yaw, scale)

    edges = {"low_x": set(), "low_z": set(), "tall": set()}
    for x, z in sorted(floor):
        put(dice.choice(paving), x, 0, z, dice.randrange(4) * 90)
        for dx, dz, yaw in ((0, -1, 0), (-1, 0, 90), (0, 1, 180), (1, 0, 270)):
            if (x + 2 * dx, z + 2 * dz) in floor:
                continue
            is_tall = yaw == 0 and (x, z) in backs
            put(walls[abs(x) // 2 % 4] if is_tall else dice.choice(parapets), x + dx, 0, z + dz, yaw)
            edges["tall" if is_tall else "low_x" if dx else "low_z"].add((x + dx * 1.2, z) if dx else (z + dz * 1.2, x))
            if dice.random() < 0.16:
                put(drift, x + dx * 0.6, 0, z + dz * 0.6, yaw, dice.uniform(0.7, 1.2))
        for dx in (-1, 1):
            for dz in (-1, 1):
                around = [(x + 2 * dx, z) in floor, (x, z + 2 * dz) in floor, (x + 2 * dx, z + 2 * dz) in floor]
                if around in ([False] * 3, [True, True, False]):
                    put(post, x + dx * 1.2, 0, z + dz * 1.2)
                if around == [False] * 3:
                    put(crystals, x + dx * 0.7, 0, z + dz * 0.7, dice.uniform(0, 360), dice.uniform(0.8, 1.4))
    for x, z in PILLARS:
        put(column, x, 0, z)
    for name, model in rings.items():
        put(model, middles[name][0], 0, middles[name][1])
    put(seat, 0, 0, -80.6)
    for _ in range(260):
        x, z = dice.uniform(-48, 46), dice.uniform(-90, 12)
        if 3 < min(max(abs(x - a), abs(z - b)) for a, b in floor) < 9:
            put(spire, x, dice.uniform(-8, -3.5), z, dice.uniform(0, 360), dice.uniform(0.7, 1.3))
    for name, scenery in sceneries.items():
        scenery.save(f"barrow/{name}")

    # A parapet stops those who walk, and what is thrown flies over it.
    solids = [(((a + b) / 2, -0.5, z), (b - a, 1, 2), 0) for z, a, b in runs((z, x) for x, z in floor)]
    solids += [((x, 0.4, (a + b) / 2), (0.4, 0.8, b - a), 0) for x, a, b in runs(edges["low_x"])]
    solids += [(((a + b) / 2, 0.4, z), (b - a, 0.8, 0.4), 0) for z, a, b in runs(edges["low_z"])]
    solids += [(((a + b) / 2, 2, z), (b - a, 4, 0.4), 0) for z, a, b in runs(edges["tall"])]
    solids += [((x, 1.2, z), (1.1, 2.4, 1.1), 0) for x, z in PILLARS] + [((0, 1, -80.6), (3.4, 2, 2.2), 0)]
    write_solids("barrow/solids", "The barrow's floors, walls and pillars.", solids)
