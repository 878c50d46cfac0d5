"""The models that the pack's prefabs place, move or light."""

import random
from math import cos, sin, sqrt, tau

from kit import Mesh, at, circle, dim, mix, rgb, unit
from layers import IRON, OAK, ROPE

BRASS, CANVAS = rgb(0xC89848), rgb(0xE8DCC0)


def street_lamp(mesh):
    """Its flame is 2.95 m up."""
    mesh.lathe([(0.2, 0), (0.17, 0.3), (0.09, 0.45), (0.11, 0.9), (0.055, 1), (0.04, 2.5), (0.17, 2.68)], IRON)
    mesh.beam((-0.3, 2.35, 0), (0.3, 2.35, 0), 0.035, IRON)
    for low, high in zip(circle(0.17, 2.68, 4, 0.5), circle(0.32, 3.25, 4, 0.5)):
        mesh.beam(low, high, 0.03, IRON)
    mesh.lathe([(0.4, 3.25), (0.12, 3.48), (0.03, 3.54), (0, 3.75)], IRON, 4)


def brazier(mesh):
    for foot, top in zip(circle(0.45, -0.2, 3), circle(0.2, 0.85, 3)):
        mesh.beam(foot, top, 0.07, IRON)
    mesh.lathe([(0.12, 0.72), (0.4, 0.88), (0.52, 1.1), (0.44, 1.1), (0, 1)], IRON, 10)
    for low, high in zip(circle(0.48, 1.05, 10), circle(0.56, 1.35, 10)):
        mesh.beam(low, high, 0.04, IRON, 3, 0.01)


def torch(mesh):
    """On a wall behind it at +Z, with its flame at the origin."""
    mesh.beam((0, -0.75, 0.3), (0, -0.1, 0), 0.05, OAK, 5, 0.08)
    mesh.lathe([(0.05, -0.2), (0.12, -0.02)], IRON, 6)
    mesh.beam((0, -0.4, 0.14), (0, -0.4, 0.45), 0.05, IRON)


def portcullis(mesh):
    for bar in range(9):
        mesh.beam((bar * 0.4 - 1.6, 0, 0), (bar * 0.4 - 1.6, 3.6, 0), 0.07, IRON)
    for rail in range(5):
        mesh.beam((-1.8, 0.4 + rail * 0.7, 0), (1.8, 0.4 + rail * 0.7, 0), 0.08, IRON)


def drawbridge(mesh):
    """Lowered, it reaches along -X from its hinge."""
    for board in range(20):
        mesh.box(
            (-board * 0.49, -board * 0.49 - 0.46),
            (-0.12, 0.02),
            (-1.5, 1.5),
            dim(rgb(0x907458), 0.6 + board * 7 % 5 / 10),
        )
    for z in (-1.45, 1.45):
        mesh.box((0, -9.8), (-0.3, 0.12), (z - 0.1, z + 0.1), OAK)
        mesh.beam((-0.3, 0.9, z), (-9.3, 0.9, z), 0.05, ROPE)
        for post in range(5):
            mesh.beam((-0.3 - post * 2.25, 0, z), (-0.3 - post * 2.25, 1, z), 0.1, OAK)


def hull(mesh, length, beam, depth, paint):
    """Its bow is at -Z, and its waterline at y = 0."""
    stations = [(-0.5, 0.02, 1.5), (-0.36, 0.6, 1.2), (-0.12, 1, 1), (0.25, 0.95, 1), (0.5, 0.6, 1.25)]

    def outline(out, up, reach):
        side = [
            (wide * beam / 2 * out, depth * (sheer * up if up > 0 else up), along * length * reach)
            for along, wide, sheer in stations
        ]
        return side[::-1] + [(-x, y, z) for x, y, z in side]

    mesh.loft([outline(0.4, -0.4, 0.8), outline(0.92, 0.4, 0.94), outline(1, 0.8, 0.99)], paint, caps=False)
    mesh.loft([outline(1, 0.8, 0.99), outline(1.03, 1, 1), outline(0.9, 1, 0.96)], CANVAS, caps=False)
    mesh.loft([outline(0.9, 1, 0.96), outline(0.8, 0.45, 0.9), outline(0, 0.45, 0.9)], rgb(0x80664C), caps=False)


def sail(mesh, z, foot, head, width):
    def point(across, up):
        belly = sin(tau / 2 * (0.15 + 0.85 * up)) * (1 - across**2 * 0.6)
        return across * width / 2 * (1 - 0.22 * up), foot + (head - foot) * up, z - 0.2 - belly * width * 0.16

    for column in range(4):
        for row in range(3):
            corners = ((column, row), (column + 1, row), (column + 1, row + 1), (column, row + 1))
            mesh.sheet([point(across / 2 - 1, up / 3) for across, up in corners], CANVAS)
    mesh.beam((-width * 0.44, head, z - 0.15), (width * 0.44, head, z - 0.15), 0.14, OAK)


def boat(mesh):
    hull(mesh, 5.5, 2, 0.7, rgb(0x2F7078))
    mesh.beam((0, 0.3, -0.6), (0, 5.4, -0.6), 0.11, OAK, 5, 0.06)
    mesh.beam((0, 1.4, -0.6), (0, 1.6, 2.3), 0.2, CANVAS, 5, 0.12)
    mesh.line([(0, 1.05, -2.7), (0, 5.3, -0.6), (0, 1.6, 2.3)], 0.02, ROPE, 3)
    for z in (-0.6, 1.2):
        mesh.box((-0.85, 0.85), (0.5, 0.56), (z - 0.18, z + 0.18), OAK)


def barge(mesh):
    """Its deck is at y = 0."""
    for board in range(6):
        mesh.box(
            (board * 0.5 - 1.5, board * 0.5 - 1.03),
            (-0.15, 0),
            (-1.4, 1.4),
            dim(rgb(0xA88860), 0.6 + board * 3 % 5 / 10),
        )
    for z in (-0.8, 0.8):
        mesh.beam((-1.4, -1.2, z), (1.4, -1.2, z), 1.1, rgb(0x2F7078), 8)
        for x in (-1.1, 1.1):
            mesh.beam((x, -0.8, z), (x, -0.15, z), 0.16, OAK)
    mesh.beam((0, 0, -1.25), (0, 1.8, -1.25), 0.07, OAK)


def ship(mesh):
    hull(mesh, 20, 5.6, 2.2, rgb(0x503020))
    mesh.box((-1.8, 1.8), (1, 3.8), (5.2, 9.2), rgb(0x70452C))
    for z, tall in ((-4.5, 14), (1.5, 17)):
        mesh.beam((0, 1, z), (0, tall, z), 0.36, OAK, 6, 0.14)
        for foot, head, width in ((0.24, 0.52, 9), (0.55, 0.76, 7), (0.79, 0.93, 4.8)):
            sail(mesh, z, tall * foot, tall * head, width)
        mesh.sheet([(0, tall, z), (0, tall - 0.7, z), (0.6, tall - 0.4, z - 2.6)], rgb(0xD04030))
    mesh.beam((0, 3, -9.5), (0, 4.6, -14), 0.24, OAK, 5, 0.1)
    mesh.sheet([(0, 4.7, -13.6), (0.9, 4.4, -7.5), (0, 13, -5)], CANVAS)
    mesh.sheet([(0, 4.6, 2), (0.8, 4.8, 9.5), (0.5, 10, 7), (0, 11, 2)], CANVAS)


def ship_windows(mesh):
    for yaw in (90, -90):
        with at(yaw=yaw):
            for along in (6, 7.2, 8.4):
                mesh.panel(-along * yaw / 90, 2.8, 1.83, 0.7, 0.7, rgb(0xFFC868))
            for along in (-2, 0, 2):
                mesh.panel(along, 1.15, 2.8, 0.45, 0.4, rgb(0xFFC868))


def lantern(mesh):
    """It hangs from the origin, round a flame 0.2 m below."""
    mesh.lathe([(0.075, -0.32), (0.075, -0.29)], BRASS, 6)
    mesh.lathe([(0.085, -0.12), (0.02, -0.06), (0.008, 0.02)], BRASS, 6)
    for x, _, z in circle(0.07, 0, 3):
        mesh.beam((x, -0.3, z), (x, -0.11, z), 0.01, BRASS, 3)


def fireplace(mesh):
    """Open towards -X, with a flue."""
    brick = rgb(0x98604C)
    for side in (-1, 1):
        mesh.box((-0.3, 0.9), (0, 1.7), (side * 0.95, side * 1.3), brick, dim(brick, 0.4))
    mesh.box((-0.45, 0.95), (1.7, 1.9), (-1.45, 1.45), OAK)
    with at(0.3):
        mesh.lathe([(1, 1.9), (0.3, 2.8), (0.3, 8)], rgb(0xB87848))


def spyglass(mesh):
    with at(0.45, roll=90):
        steps = [
            (0.045, 0),
            (0.045, 0.25),
            (0.065, 0.25),
            (0.065, 0.5),
            (0.085, 0.5),
            (0.085, 0.8),
            (0.105, 0.8),
            (0.105, 0.9),
        ]
        mesh.lathe(steps, [BRASS] * 4 + [rgb(0x803020)] * 2 + [BRASS] * 2, 10)


def grass():
    """A round clump of blades, each one triangle."""
    mesh, seeded = Mesh(), random.Random(5)
    for blade in range(120):
        reach, angle = 1.15 * sqrt((blade + 0.5) / 120), blade * 2.39996
        tall, half = seeded.uniform(0.4, 0.85) * (1.1 - 0.25 * reach), seeded.uniform(0.025, 0.045)
        tip = mix(rgb(0xA8D890), rgb(0xF0E8A8), seeded.random() ** 2)
        with at(reach * cos(angle), -0.08, reach * sin(angle), seeded.uniform(0, 360)):
            root = dim(rgb(0xA8D890), 0.1)
            mesh.face(
                [(-half, 0, 0), (half, 0, 0), (seeded.uniform(-0.1, 0.1), tall, seeded.uniform(0, 0.3))],
                [root, root, tip],
            )
    mesh.save("grass", TEXCOORD_0=lambda x, y, z: (0, max(y, 0)))


def beams():
    """Two cones of light along X. They are drawn by adding, so where they are black they have faded out."""
    mesh, lengths = Mesh(), (0, 4, 12, 30, 60, 110)
    for roll in (90, -90):
        with at(roll=roll):
            fade = [dim((1, 1, 1), (1 - length / 110) ** 1.5 / (1 + length / 9)) for length in lengths]
            mesh.lathe([(0.9 + length * 0.085, length) for length in lengths], fade, 16, caps=False)
    mesh.save("beams", NORMAL=lambda x, y, z: unit((0, y, z)))


def ice_blocks():
    """Stacks along the ice house's walls."""
    mesh, seeded = Mesh(), random.Random(8)
    stacks = [(-7.4, -8.4, 4), (-6.25, -8.4, 2), (-5.1, -8.4, 1), (-7.4, -7.25, 3), (-7.4, -6.1, 1), (-7.4, 0.4, 2)]
    for x, z, count in stacks + [(7.4, -8.4, 3), (6.25, -8.4, 2), (7.4, -7.25, 2), (7.4, -4.6, 1), (7.4, 5, 2)]:
        for level in range(count):
            with at(x, level * 0.8, z, seeded.uniform(-12, 12)):
                rings = [circle(radius, y, 4, 0.5) for radius, y in ((0.72, 0), (0.78, 0.07), (0.78, 0.72), (0.7, 0.8))]
                mesh.loft(rings, [(0.6,) * 3, (0.7,) * 3, (1, 1, 1), (1, 1, 1)])
    mesh.save("ice_blocks")


def arc(x, y, radius, first, last, steps=8):
    """From one share of a turn to another, anticlockwise from the right."""
    angles = (tau * (first + (last - first) * step / steps) for step in range(steps + 1))
    return [(x + radius * cos(angle), y + radius * sin(angle)) for angle in angles]


# Strokes in a box 0.6 wide and 1 high.
LETTERS = {
    "A": [[(0, 0), (0.3, 1), (0.6, 0)], [(0.12, 0.35), (0.48, 0.35)]],
    "C": [arc(0.42, 0.5, 0.48, 0.17, 0.83)],
    "D": [[(0, 0), (0, 1)] + arc(0.12, 0.5, 0.5, 0.25, -0.25) + [(0, 0)]],
    "E": [[(0.55, 1), (0, 1), (0, 0), (0.55, 0)], [(0, 0.52), (0.42, 0.52)]],
    "F": [[(0.55, 1), (0, 1), (0, 0)], [(0, 0.52), (0.42, 0.52)]],
    "H": [[(0, 0), (0, 1)], [(0.6, 0), (0.6, 1)], [(0, 0.5), (0.6, 0.5)]],
    "I": [[(0.3, 0), (0.3, 1)], [(0.1, 0), (0.5, 0)], [(0.1, 1), (0.5, 1)]],
    "L": [[(0, 1), (0, 0), (0.55, 0)]],
    "O": [arc(0.3, 0.7, 0.3, 0, 0.5, 5) + arc(0.3, 0.3, 0.3, 0.5, 1, 5) + [(0.6, 0.7)]],
    "R": [[(0, 0), (0, 1)] + arc(0.28, 0.73, 0.27, 0.25, -0.25) + [(0, 0.46)], [(0.25, 0.46), (0.58, 0)]],
    "S": [arc(0.3, 0.75, 0.25, 0.08, 0.75) + arc(0.3, 0.25, 0.25, 0.25, -0.42)[1:]],
    "T": [[(0.3, 0), (0.3, 1)], [(0, 1), (0.6, 1)]],
    "W": [[(-0.12, 1), (0.08, 0), (0.3, 0.7), (0.52, 0), (0.72, 1)]],
}


def lettering(word, step, size):
    """Each letter is `step` on from the last; a space leaves a gap."""
    return [
        [((x - 0.3 + step[0] * place) * size, (y - 0.5 + step[1] * place) * size) for x, y in stroke]
        for place, letter in ((index - (len(word) - 1) / 2, letter) for index, letter in enumerate(word))
        for stroke in LETTERS.get(letter, [])
    ]


def neon(name, strokes, width=0.05):
    mesh = Mesh()
    for stroke in strokes:
        mesh.line([(x, y, 0) for x, y in stroke], width)
    mesh.save(f"neon/{name}")


def build():
    for model in (
        street_lamp,
        brazier,
        torch,
        portcullis,
        drawbridge,
        boat,
        barge,
        ship,
        ship_windows,
        lantern,
        fireplace,
        spyglass,
    ):
        mesh = Mesh()
        model(mesh)
        mesh.save(model.__name__)
    grass()
    beams()
    ice_blocks()
    neon("hotel", lettering("HO EL", (0, -1.3), 0.48))
    neon("hotel_t", lettering("T", (0, 0), 0.48))
    neon("ice", lettering("ICE", (0.95, 0), 1.1), 0.09)
    neon("ale", lettering("ALE", (0.9, 0), 0.5))
    back = arc(-0.15, -0.45, 0.75, 0.4, 0.1)
    fish = back + [(0.8, -0.3), (0.8, 0.3)] + [(x, -y) for x, y in back[::-1]]
    neon("fish", [fish, arc(-0.48, 0.04, 0.035, 0, 1, 4), arc(-0.5, 0, 0.27, -0.13, 0.13, 3)])
    flukes = [[(side * 0.56, -0.38), (side * 0.46, -0.2), (side * 0.28, -0.3)] for side in (-1, 1)]
    neon(
        "anchor",
        [arc(0, 0.58, 0.12, 0, 1), [(0, 0.46), (0, -0.6)], [(-0.25, 0.3), (0.25, 0.3)], arc(0, -0.13, 0.47, 0.53, 0.97)]
        + flukes,
    )
