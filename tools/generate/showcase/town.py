"""The quay, the alley and the town gate. The street is at y = 0 and runs north along -Z."""

from math import atan2, copysign, degrees, hypot

from kit import at, dim, mix, rgb
from layers import IRON, OAK, ROPE, SEEDED, STONE, barrel, crate, footbridge, hanging, wall
from layers import cobbles, masonry, plaster, slates, solid, trim, windows

WASHES = [rgb(code) for code in (0xE8D8B8, 0xC87860, 0x88AAB8, 0xE0B870, 0xD8D0C8, 0x90A888, 0xC898A0)]
PAINTS = [rgb(code) for code in (0x2F6068, 0x7A3028, 0x304870, 0x486038)]
BULBS = [rgb(code) for code in (0xFFD890, 0xFFB860, 0xFFE8C0)]
GROUND_FLOOR, FLOOR, DEPTH = 3.0, 2.5, 7


def window(x, y, z, width=0.85, height=1.2, shutters=None, chance=0.55):
    if SEEDED.random() < chance:
        light = SEEDED.uniform(0.45, 1)
        windows.panel(x, y, z + 0.03, width, height, dim(rgb(0xFFC868), light), dim(rgb(0xE87828), light * 0.8))
    else:
        windows.panel(x, y, z + 0.03, width, height, rgb(0x0C1220), rgb(0x1C2A44))
    trim.panel(x, y - 0.08, z + 0.02, width + 0.18, height + 0.18, OAK)
    trim.panel(x, y, z + 0.04, 0.06, height, OAK)
    trim.panel(x, y + height * 0.6, z + 0.045, width, 0.05, OAK)
    trim.box((x - width / 2 - 0.12, x + width / 2 + 0.12), (y - 0.14, y - 0.04), (z, z + 0.16), OAK)
    for side in (-1, 1) if shutters else ():
        trim.panel(x + side * (width / 2 + 0.28), y - 0.03, z + 0.05, 0.36, height + 0.06, shutters)


def awning(x, width, paint):
    stripes = round(width / 0.35)
    for stripe in range(stripes):
        left, right = (x + width * ((stripe + edge) / stripes - 0.5) for edge in (0, 1))
        color = paint if stripe % 2 else rgb(0xD8D0C0)
        trim.sheet([(left, 2.35, 1.1), (right, 2.35, 1.1), (right, 2.9, 0), (left, 2.9, 0)], color)
        trim.sheet([(left, 2.35, 1.1), ((left + right) / 2, 2.15, 1.1), (right, 2.35, 1.1)], color)


def roof(half, eaves, rise, zs, color):
    """Two slopes whose ridge runs along Z."""
    slope = hypot(half, rise) + 0.45
    for side in (-1, 1):
        with at(0, eaves + rise, 0, roll=-side * degrees(atan2(rise, half))):
            slates.box((0, side * slope), (0, 0.14), zs, color)
            for end in zs:
                trim.box((0, side * slope), (-0.16, 0.17), (end - 0.05, end + 0.05), OAK)


def storey(half, y, front, paint):
    """The beams and windows of one upper floor's face."""
    trim.box((-half - 0.05, half + 0.05), (y - 0.12, y + 0.12), (front - 0.1, front + 0.08), OAK)
    bays = max(2, round(half * 2 / 2.4))
    for bay in range(bays + 1):
        trim.panel((half - 0.09) * (2 * bay / bays - 1), y, front + 0.015, 0.18, FLOOR, OAK)
    for bay in range(bays):
        window(half * ((2 * bay + 1) / bays - 1), y + 0.75, front, shutters=paint)


def house(width, floors, number, sides=()):
    """Its front faces +Z from z = 0. `sides` lists the yaws of the other walls that can be seen."""
    half, eaves, rise, front = width / 2, GROUND_FLOOR + floors * FLOOR, width * SEEDED.uniform(0.5, 0.68), 0.35
    wash, paint = WASHES[number % len(WASHES)], PAINTS[number % len(PAINTS)]
    tint = mix(STONE, wash, 0.35)
    masonry.box((-half, half), (-3, GROUND_FLOOR), (-DEPTH, 0), tint, dim(tint, 0.1))
    solid.box((-half, half), (-3, eaves), (-DEPTH, 0))
    plaster.box((-half, half), (GROUND_FLOOR, eaves), (-DEPTH, front), wash, dim(wash, 0.7))
    plaster.loft([[(-half, eaves, z), (half, eaves, z), (0, eaves + rise, z)] for z in (-DEPTH, front)], wash)
    roof(half, eaves, rise, (-DEPTH - 0.3, front + 0.45), dim(mix(STONE, paint, 0.4), SEEDED.uniform(0.7, 1.2)))
    masonry.box((half * 0.35, half * 0.35 + 0.7), (eaves, eaves + rise + 0.7), (-2.4, -1.6), rgb(0xB08070))

    for floor in range(floors):
        storey(half, GROUND_FLOOR + floor * FLOOR, front, paint if number % 2 else None)
    trim.box((-half, half), (eaves - 0.1, eaves + 0.1), (front, front + 0.08), OAK)
    window(0, eaves + 0.55, front, 0.7, 0.9)
    for yaw in sides:
        across, out = (half, DEPTH / 2) if yaw == 180 else (DEPTH / 2, half)
        with at(0, 0, -DEPTH / 2, yaw):
            for floor in range(floors):
                storey(across, GROUND_FLOOR + floor * FLOOR, out, None)
            window(0, 1.2, out, chance=0.8)

    door = half * (0.55 if number % 2 else -0.55)
    trim.panel(door, 0, 0.02, 1.35, 2.35, OAK)
    trim.panel(door, 0, 0.04, 1.05, 2.2, dim(paint, 0.6), paint)
    windows.panel(door, 1.6, 0.05, 0.4, 0.35, rgb(0xE09040))
    window(-door * 0.7, 1, 0, 1.7, 1.25, chance=0.8)
    if number % 3 != 2:
        awning(-door * 0.7, 2.45, dim(paint, 2))


def festoon(start, end):
    points = hanging(start, end, 0.7, 9)
    trim.line(points, 0.02, IRON, 3)
    for x, y, z in points[1:-1]:
        with at(x, y - 0.16, z):
            windows.lathe([(0, 0), (0.075, 0.07), (0, 0.16)], SEEDED.choice(BULBS), 5, caps=False)


def quay(xs, zs):
    cobbles.box(xs, (-0.2, 0), zs)
    masonry.box(xs, (-3, -0.2), zs, dim(STONE, 0.7), dim(STONE, 0.05))
    solid.box(xs, (-3, 0), zs)


def bollards(x, zs):
    for z in zs:
        with at(x, 0, z):
            trim.lathe([(0.16, 0), (0.11, 0.7), (0.17, 0.78), (0.12, 0.92)], IRON)
    for near, far in zip(zs, zs[1:]):
        trim.line(hanging((x, 0.7, near), (x, 0.7, far), 0.3, 5), 0.04, ROPE, 3)
    solid.box((x - 0.1, x + 0.1), (0, 0.8), (zs[0], zs[-1]))


def jetty():
    for board in range(24):
        x = 6 + board * 0.5
        ends = (-5.2 + SEEDED.uniform(-0.08, 0.08), -2.8 + SEEDED.uniform(-0.08, 0.08))
        trim.box((x + 0.02, x + 0.48), (-0.1, 0), ends, dim(rgb(0x80664C), SEEDED.uniform(0.6, 1)))
    solid.box((6, 18), (-0.2, 0), (-5.2, -2.8))
    for x in (8.5, 11.6, 14.7, 17.8):
        for z in (-5.3, -2.7):
            trim.beam((x, -3, z), (x, SEEDED.uniform(0.4, 0.8), z), 0.24, OAK, 6)
    # The outer lamp's pile.
    with at(38, 0, -4):
        masonry.lathe([(1.2, -3), (0.8, 0)], [dim(STONE, 0.1), STONE])


def gatehouse():
    for side in (-1, 1):
        wall((side * 1.8, side * 6), (-3, 7), (-50, -48))
        trim.box((side * 1.7, side * 2.15), (0, 3.6), (-50.1, -47.85), dim(STONE, 0.5))
    wall((-1.8, 1.8), (3.6, 7), (-50, -48))
    trim.box((-2.3, 2.3), (3.5, 3.95), (-50.15, -47.8), dim(STONE, 0.5))
    for merlon in range(-5, 6, 2):
        masonry.box((merlon - 0.55, merlon + 0.55), (7, 7.8), (-50, -48), STONE)
    footbridge(0, (-58, -50))


def signboard(x, y, z, width, height):
    """What a neon sign hangs on. It stands out from the nearer wall, just behind the tube."""
    trim.box((x - width / 2, x + width / 2), (y - height / 2, y + height / 2), (z - 0.14, z - 0.08), rgb(0x0C0C14))
    trim.beam(
        (copysign(3, x), y + height / 2, z - 0.11), (x - copysign(width / 2, x), y + height / 2, z - 0.11), 0.06, IRON
    )


def build():
    quay((-3, 6), (-18, 14))
    quay((-3, 6), (-26, -20.2))
    quay((-3, 3), (-50, -26))
    for zs in ((-18, 14), (-26, -20.2)):
        trim.box((5.6, 6.1), (-0.25, 0.03), zs, dim(STONE, 0.35))
    # What is left of the bridge over the canal.
    for board in range(6):
        for edge, way in ((-17.2, -1), (-21, 1)):
            x, reach = board * 0.42 - 0.6, SEEDED.uniform(0.8, 1.15)
            trim.box(
                (x, x + 0.38), (-0.05, 0.04), (edge, edge + way * reach), dim(rgb(0x9A7C58), SEEDED.uniform(0.6, 1))
            )

    west = [(14, 6, 1), (8, 7, 2), (1, 6, 1), (-5, 6.5, 2), (-11.5, 6.5, 1), (-20.2, 7, 2), (-27.2, 7, 1)]
    west += [(-34.2, 6.8, 2), (-41, 7, 1)]
    for number, (z, width, floors) in enumerate(west):
        with at(-3, 0, z - width / 2, 90):
            house(width, floors, number, sides=(-90,) if floors == 2 else ())
    for number, (z, width, floors, sides) in enumerate(
        [(-26, 7, 1, (90, 180)), (-33, 8, 2, (90, 180)), (-41, 7, 1, (180,))]
    ):
        with at(3, 0, z - width / 2, -90):
            house(width, floors, number + 9, sides)
    with at(1.5, 0, 14, 180):
        house(9, 1, 12, sides=(-90,))

    gatehouse()
    trim.box((-3, 3), (3.6, 4.1), (-26.1, -26.05), OAK)
    trim.line(hanging((2.6, 3.2, -38), (1.2, 0.1, -37.6), 0.9, 6), 0.05, IRON)
    jetty()
    for x in (4.7, 8.3):
        window(x, 1.1, -26, chance=1)
    for sign in (
        (-1.7, 3.9, -5, 1.85, 0.95),
        (-1.8, 3.7, -11.5, 1.55, 0.8),
        (-2, 4.3, -30, 0.65, 3.3),
        (1.9, 3.7, -38, 1.35, 1.6),
    ):
        signboard(*sign)
    bollards(5.7, [13.5, 10.3, 7.1, 3.9, 0.7, -2.5])
    bollards(5.7, [-5.5, -8.5, -11.5, -14.5, -17.5])
    for z, skew in ((-28, -1.5), (-34.5, 2), (-39, -2.5), (-44.5, 1)):
        festoon((-2.7, 5.4, z), (2.7, 5.2, z + skew))
    for z in (-6.6, -12.5):
        trim.beam((5.8, 0, z - 2.6), (5.8, 5, z - 2.6), 0.2, OAK, 6)
        festoon((-2.7, 5.4, z), (5.8, 4.9, z - 2.6))
    for x, z in (
        (-2.4, 0.4),
        (-2.5, -0.5),
        (-1.7, -0.1),
        (4.9, -9.6),
        (-2.4, -27),
        (2.4, -40.6),
        (2.45, -41.5),
        (5, -25.3),
    ):
        barrel(x, 0, z)
    for place in ((4.7, 0, -11, 1.1, 10), (4.8, 1.1, -11, 0.7, 35), (-2.3, 0, -12, 1, 5), (-2.3, 0, -34.4, 1.1, -8)):
        crate(*place)
