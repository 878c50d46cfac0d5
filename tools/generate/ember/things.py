"""What heroes open, break, light and pick up."""

from math import cos, sin, tau

from buildings import DARK, IRON, PLANK, TIMBER
from shapes import QUEST_MOD, Model, at, dice, dim, rgb, varied

GOLD, STONE = rgb(0xF4C048), rgb(0x8088A0)


def chest():
    it = Model("chest")
    it.paint.box((-0.6, 0.6), (0, 0.5), (-0.4, 0.4), PLANK, TIMBER)
    it.paint.box((-0.52, 0.52), (0.4, 0.505), (-0.33, 0.33), DARK)
    for x in (-0.45, 0.45):
        it.metal.box((x - 0.07, x + 0.07), (0, 0.5), (-0.42, 0.42), GOLD)
    it.save("things/chest")

    # The lid's origin is its hinge.
    it = Model("lid")

    def vault(mesh, west, east, radius, color):
        mesh.loft([[(x, 0.7 * radius * sin(step * tau / 10), 0.4 - radius * cos(step * tau / 10)) for step in range(6)] for x in (west, east)], color)

    vault(it.paint, -0.6, 0.6, 0.4, PLANK)
    for x in (-0.45, 0.45):
        vault(it.metal, x - 0.07, x + 0.07, 0.43, GOLD)
    it.metal.box((-0.09, 0.09), (-0.14, 0.1), (0.78, 0.85), GOLD)
    it.save("things/lid")


def urn():
    it, clay = Model("urn"), rgb(0xC07848)
    profile = [(0.2, 0), (0.38, 0.35), (0.39, 0.45), (0.36, 0.55), (0.17, 0.75), (0.25, 0.87), (0.16, 0.85)]
    it.paint.lathe(profile, [dim(clay, 0.4), clay, rgb(0xF0D8A8), clay, dim(clay, 0.6), clay, DARK], 9)
    it.save("things/urn")


def brazier():
    it = Model("brazier")
    it.paint.lathe([(0.5, 0), (0.45, 0.2), (0.22, 0.3), (0.2, 0.8)], STONE, 6)
    it.metal.lathe([(0.2, 0.75), (0.55, 1.05), (0.6, 1.2), (0.5, 1.2), (0.4, 1.1)], [IRON, dim(GOLD, 0.6), GOLD, GOLD, DARK])
    it.save("things/brazier")


def campfire():
    it = Model("campfire")
    for step in range(9):
        with at(yaw=step * 40):
            it.paint.ball((0.68, 0.08, 0), (0.2, 0.18, 0.23), varied(STONE), dim(STONE, 0.4), 6, 0.15)
            if step % 2 == 0:
                it.paint.beam((0.5, 0.05, 0), (0, 0.5, 0.08), 0.14, TIMBER, 5)
    it.warm.ball((0, 0.03, 0), (0.36, 0.1, 0.36), DARK, sides=6, rough=0.2)
    it.save("things/campfire")


def ice_wall():
    it = Model("ice wall")
    for step in range(15):
        x = step * 0.28 - 1.96
        it.ice.crystal(x, 0, step % 3 * 0.3 - 0.3, dice.uniform(1.4, 2.8) - step % 3 * 0.3, -x * 5 + dice.uniform(-8, 8), dice.uniform(-30, 30))
    it.save("things/ice_wall")
    it = Model("spikes")
    it.ice.crystals(7, 1.8, 0.8)
    it.save("things/spikes")


def door():
    it = Model("door")
    for side in (-1, 1):
        it.paint.block((min(side * 0.02, side * 2), max(side * 0.02, side * 2)), (0, 3.6), (-0.25, 0.25), dim(STONE, 0.55), 0.12)
        it.metal.line([(side * 0.95 + 0.55 * sin(step * tau / 10), 1.9 + 0.55 * cos(step * tau / 10), 0.26) for step in range(11)], 0.12, GOLD)
        it.part("sun" if side < 0 else "moon", "warm" if side < 0 else "cold").ball((side * 0.95, 1.9, 0.26), (0.42, 0.42, 0.1), DARK)
    for y in (0.5, 3.1):
        it.metal.box((-1.95, 1.95), (y - 0.08, y + 0.08), (-0.29, 0.29), dim(GOLD, 0.6))
    it.save("things/door")


def waystone():
    it = Model("waystone")
    it.paint.lathe([(1.3, 0), (1.2, 0.08)], STONE, 10)
    it.warm.line([(sin(step * tau / 10), 0.07, cos(step * tau / 10)) for step in range(11)], 0.07, DARK)
    it.warm.line([(0.6 * sin(step * 2 * tau / 5), 0.07, -0.6 * cos(step * 2 * tau / 5)) for step in range(6)], 0.05, DARK)
    it.save("things/waystone")


def trinkets():
    it = Model("coin")
    with at(roll=90):
        it.metal.lathe([(0.12, -0.035), (0.17, -0.02), (0.17, 0.02), (0.12, 0.035)], GOLD)
    it.save("things/coin")
    it = Model("flask")
    it.metal.lathe([(0.1, -0.2), (0.2, -0.05), (0.06, 0.14), (0.07, 0.27)], [rgb(0xC02038), rgb(0xFF5060), rgb(0xFFC0C0), PLANK])
    it.save("things/flask")
    it = Model("marker")
    it.warm.lathe([(0, -0.28), (0.15, 0.05), (0, 0.2)], DARK, 4, False)
    it.save("things/marker")
    it = Model("shard")
    it.cold.beam((0, 0, 0.3), (0, 0, -0.4), 0.2, DARK, 5, 0.01)
    it.save("things/shard")
    it = Model("bell")
    it.metal.lathe([(0.3, -0.25), (0.2, -0.08), (0.17, 0.15), (0.04, 0.25), (0.05, 0.36)], GOLD)
    it.metal.ball((0, -0.28, 0), 0.07, IRON, sides=5)
    it.save("things/bell", QUEST_MOD)


def sheep():
    it, wool, hide = Model("sheep"), rgb(0xF4ECDC), rgb(0x382C2C)
    it.paint.ball((0, 0.58, 0), (0.38, 0.34, 0.52), wool, dim(wool, 0.5), 9, 0.1)
    it.paint.ball((0, 0.75, -0.55), (0.14, 0.15, 0.2), hide, sides=6)
    for x in (-1, 1):
        it.paint.beam((x * 0.1, 0.82, -0.5), (x * 0.28, 0.76, -0.48), 0.08, hide)
        for z in (-0.25, 0.25):
            it.paint.beam((x * 0.17, 0, z), (x * 0.17, 0.4, z), 0.08, hide)
    it.part("bell", "metal").ball((0, 0.48, -0.56), 0.1, GOLD, sides=6)
    it.save("things/sheep", QUEST_MOD)


def build():
    for make in (chest, urn, brazier, campfire, ice_wall, door, waystone, trinkets, sheep):
        make()
