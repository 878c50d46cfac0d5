"""The village's buildings and furniture. Their fronts face +Z."""

from math import cos, sin, tau

from shapes import Model, at, circle, dice, dim, mix, rgb, varied

TIMBER, PLANK, PLASTER, STONE = rgb(0x4C3020), rgb(0x9A6C40), rgb(0xEEDCB8), rgb(0x8C8884)
IRON, DARK, SNOW = rgb(0x3C3C46), rgb(0x181418), rgb(0xF0F4FC)


def roof(it, width, depth, eaves, rise, color):
    """Shingles, with the ridge along X."""
    rows, columns, reach = 7, round(width / 0.55), depth / 2 + 0.5

    def slope(share):
        return eaves - 0.3 + (rise + 0.3) * (0.72 * share + 0.28 * share * share), reach * (1 - share)

    for yaw in (0, 180):
        with at(yaw=yaw):
            for row in range(rows):
                (low, near), (high, far) = slope(row / rows), slope(min((row + 1.15) / rows, 1))
                edges = [min(max((column - row % 2 / 2) / columns, 0), 1) for column in range(columns + 2)]
                for left, right in zip(edges, edges[1:]):
                    left, right = ((share - 0.5) * (width + 0.8) for share in (left, right))
                    shade, lip = varied(color, 0.22), low + dice.uniform(0.08, 0.15)
                    corners = [(left, lip, near), (right, lip, near), (right, high, far), (left, high, far)]
                    if left < right:
                        it.paint.face(corners, [shade, shade, dim(shade, 0.55), dim(shade, 0.55)])
                half = width / 2 + 0.4
                it.paint.sheet([(-half, low - 0.02, near), (half, low - 0.02, near), (half, high - 0.05, far), (-half, high - 0.05, far)], dim(color, 0.2))
            for x in (-width / 2 - 0.4, width / 2 + 0.4):
                it.paint.line([(x, *slope(share)) for share in (0, 0.35, 0.7, 1.1)], 0.2, TIMBER)
    it.paint.beam((-width / 2 - 0.6, eaves + rise + 0.05, 0), (width / 2 + 0.6, eaves + rise + 0.05, 0), 0.24, TIMBER)


def window(it, x, y, z, shutter):
    it.warm.panel(x, y, z + 0.03, 0.7, 0.75, DARK)
    it.paint.box((x - 0.03, x + 0.03), (y, y + 0.75), (z, z + 0.07), TIMBER)
    it.paint.box((x - 0.35, x + 0.35), (y + 0.35, y + 0.41), (z, z + 0.07), TIMBER)
    it.paint.box((x - 0.48, x + 0.48), (y - 0.16, y), (z, z + 0.25), PLANK)
    for side in (-1, 1):
        it.paint.box((x + side * 0.35, x + side * 0.62), (y, y + 0.8), (z, z + 0.08), shutter)


def chimney(it, x, z, foot, top):
    for course in range(round((top - foot) / 0.4)):
        half, y = dice.uniform(0.38, 0.45), foot + course * 0.4
        it.paint.box((x - half, x + half), (y, y + 0.4), (z - half, z + half), varied(STONE), dim(STONE, 0.5))
    it.paint.box((x - 0.26, x + 0.26), (top - 0.2, top + 0.22), (z - 0.26, z + 0.26), DARK)


def house(name, width, depth, shingles, shutter):
    it, eaves, rise = Model(name), 2.9, depth * 0.52
    it.paint.box((-width / 2, width / 2), (-1, eaves), (-depth / 2, depth / 2), PLASTER, dim(PLASTER, 0.5))
    for yaw, across, out in ((0, width, depth / 2), (90, depth, width / 2), (180, width, depth / 2), (270, depth, width / 2)):
        with at(yaw=yaw):
            stones = round(across / 0.8)
            for step in range(stones):
                left = across * (step / stones - 0.5)
                it.paint.block((left - 0.04, left + across / stones), (-0.6, dice.uniform(0.5, 0.7)), (out - 0.2, out + dice.uniform(0.1, 0.18)), varied(STONE, 0.25), 0.08)
            bays = 3 if across < 7 else 5
            for step in range(bays + 1):
                x = across * (step / bays - 0.5)
                it.paint.beam((x, 0.5, out), (x, eaves, out), 0.2, TIMBER)
            it.paint.beam((-across / 2, eaves - 0.25, out), (across / 2, eaves - 0.25, out), 0.2, TIMBER)
            if yaw % 180:
                it.paint.face([(-across / 2, eaves, out), (across / 2, eaves, out), (0, eaves + rise - 0.35, out)], PLASTER)
                it.paint.beam((0, eaves, out), (0, eaves + rise - 0.3, out), 0.18, TIMBER)
                window(it, 0, 1.25, out, shutter)
                for side in (-1, 1):
                    it.paint.beam((side * across / 2, 0.6, out), (side * across / 6, eaves - 0.3, out), 0.14, TIMBER)
            elif yaw == 0:
                for bay in range(bays):
                    if bay != bays // 2:
                        window(it, across * ((bay + 0.5) / bays - 0.5), 1.2, out, shutter)
                for plank in range(4):
                    it.paint.box((plank * 0.28 - 0.55, plank * 0.28 - 0.29), (0, 2.1 - abs(plank - 1.5) * 0.1), (out, out + 0.22), varied(shutter))
                it.metal.ball((0.35, 1, out + 0.25), 0.06, rgb(0xE0B040), sides=5)
                it.paint.block((-0.85, 0.85), (-0.2, 0.12), (out, out + 0.8), STONE)
    roof(it, width, depth, eaves, rise, shingles)
    chimney(it, width * 0.28, -0.5, eaves + rise - 1.6, eaves + rise + 0.8)
    it.save(f"village/{name}")


def forge():
    it = Model("forge")
    for x in (-2, 2):
        for z in (-1.3, 1.3):
            it.paint.beam((x, 0, z), (x, 3, z), 0.24, TIMBER)
    it.paint.box((-2, 2), (0, 3), (-1.4, -1.25), PLANK, dim(PLANK, 0.3))
    roof(it, 4, 2.4, 3.1, 1.2, rgb(0x5C6470))
    with at(0.9, 0, 0.7):
        it.paint.lathe([(1, 0), (0.95, 0.9), (0.75, 1.6), (0.4, 2.1)], [dim(STONE, 0.5), STONE, STONE, dim(STONE, 0.6)])
        it.warm.panel(0, 0.35, 0.93, 0.62, 0.5, DARK)
    chimney(it, 0.9, 0.5, 2, 5.2)
    with at(-1, 0, 2.9):
        it.paint.lathe([(0.4, 0), (0.34, 0.4)], PLANK)
        it.metal.block((-0.15, 0.15), (0.4, 0.6), (-0.12, 0.12), IRON)
        it.metal.block((-0.35, 0.3), (0.58, 0.76), (-0.16, 0.16), dim(IRON, 2), 0.03)
        it.metal.beam((0.3, 0.68, 0), (0.62, 0.72, 0), 0.17, dim(IRON, 2), 5, 0.02)
        it.warm.box((-0.22, 0.2), (0.76, 0.79), (-0.04, 0.04), DARK)
    it.save("village/forge")


def stall():
    it = Model("stall")
    for x in (-1.5, 1.5):
        for z, top in ((-0.8, 2.7), (0.6, 2.3)):
            it.paint.beam((x, 0, z), (x, top, z), 0.12, TIMBER)
    for stripe in range(8):
        left, color = stripe * 0.42 - 1.68, rgb(0xF4E8CC) if stripe % 2 else rgb(0x3C9870)
        curve = [(2.75, -0.95), (2.45, -0.1), (2.33, 0.75), (2.08, 0.8)]
        for (y, z), (low, near) in zip(curve, curve[1:]):
            it.paint.sheet([(left, low, near), (left + 0.42, low, near), (left + 0.42, y, z), (left, y, z)], color)
    it.paint.block((-1.5, 1.5), (0, 0.8), (0, 1.1), PLANK)
    for step in range(7):
        with at(step * 0.4 - 1.2, 0.8, dice.uniform(0.7, 0.95)):
            color = rgb((0xF04858, 0x58C878, 0xF0B838)[step % 3])
            it.metal.lathe([(0.08, 0), (0.14, 0.12), (0.04, 0.25), (0.05, 0.36)], color, 6)
    it.save("village/stall")


def mill():
    it, thatch = Model("mill"), rgb(0xA84838)
    it.paint.lathe([(2.7, -2), (2.55, 1.2), (2.45, 1.2), (1.7, 7)], [dim(STONE, 0.5), STONE, dim(PLASTER, 0.7), PLASTER], 10)
    for tier in range(4):
        it.paint.lathe([(2.2 - tier * 0.52, 6.9 + tier * 0.6), (max(1.5 - tier * 0.52, 0), 7.7 + tier * 0.6)], [thatch, dim(thatch, 0.55)], 10)
    window(it, 0, 3.2, 2.08, rgb(0x3C6888))
    it.paint.box((-0.55, 0.55), (0, 2), (2, 2.55), TIMBER)
    it.paint.beam((0, 6.6, 1), (0, 6.6, 2.7), 0.35, TIMBER, 6)
    it.save("village/mill")
    it = Model("sails")
    for arm in range(4):
        with at(roll=arm * 90):
            it.paint.beam((0, 0, 0), (0, 4.7, 0), 0.16, TIMBER)
            it.paint.sheet([(0.1, 1, -0.04), (1.1, 1, -0.04), (1.25, 4.6, -0.04), (0.1, 4.6, -0.04)], PLASTER)
            for rung in range(6):
                it.paint.beam((0, 1 + rung * 0.72, 0), (1.25, 1 + rung * 0.72, 0), 0.07, TIMBER)
    it.save("village/sails")


def hearth():
    """With the square round it. The part "frost" goes when it is lit."""
    it = Model("hearth")
    for ring in range(8):
        inner = 2 + ring * 0.6
        count = round(tau * inner / 0.8)
        for step in range(count):
            if ring < 6 or dice.random() < 1.9 - ring * 0.2:
                with at(yaw=360 * (step + ring * 0.37) / count):
                    half, color = tau * inner / count / 2, rgb(0xB47858) if ring == 3 else mix(STONE, rgb(0xB0A088), dice.random())
                    it.paint.block((-half, half), (0, 0.05), (inner, inner + 0.56), varied(color), 0.05)
    it.paint.lathe([(2.05, 0), (2, 0.22), (1.55, 0.22), (1.5, 0.45)], STONE, 12)
    for step in range(12):
        with at(yaw=step * 30):
            it.paint.block((-0.33, 0.33), (0.4, 0.85 + step % 2 * 0.15), (1.05, 1.45), varied(rgb(0xB0A490)), 0.07)
    it.paint.lathe([(1.1, 0.4), (1.1, 0.6)], DARK, 12)
    for step in range(7):
        with at(yaw=step * 360 / 7):
            it.paint.beam((0.85, 0.6, 0), (0.1, 1.6, 0.12), 0.22, varied(TIMBER), 6)
    with at(y=0.7):
        it.part("frost", "ice").crystals(8, 1.7, 0.9)
    it.save("village/hearth")


def lamp():
    it = Model("lamp")
    it.paint.block((-0.2, 0.2), (-0.3, 0.3), (-0.2, 0.2), STONE)
    it.paint.line([(0, 0, 0), (0, 2.7, 0), (0.7, 2.7, 0)], 0.13, TIMBER)
    it.paint.beam((0, 2.2, 0), (0.4, 2.7, 0), 0.08, TIMBER)
    with at(0.6, 2.05, 0):
        it.warm.lathe([(0.1, 0), (0.15, 0.32)], DARK, 6)
        it.metal.lathe([(0.21, 0.32), (0.02, 0.52), (0.02, 0.62)], IRON, 6)
    it.save("village/lamp")


def barrow_mouth():
    it, stone = Model("mouth"), rgb(0x707C94)
    it.paint.ball((0, 0, -5.6), (9, 6, 5.6), SNOW, dim(stone, 0.9), 14, 0.05)
    it.paint.box((-1.6, 1.6), (0, 3.6), (-2, 0.3), dim(DARK, 0.2))
    for side in (-1, 1):
        for step in range(4):
            with at(side * (2 + step * 1.35), 0, step * step * 0.16, -side * step * 12):
                top = 3.7 - step * 0.7
                it.paint.block((-0.6, 0.6), (-1, top), (-1.2, 0.9), varied(stone), 0.16)
                it.paint.ball((0, top, -0.1), (0.6, 0.18, 1), SNOW, sides=7, rough=0.1)
        for rune in range(4):
            x, y = side * 2, 0.8 + rune * 0.65
            it.cold.line([(x - 0.18, y, 0.91), (x + dice.choice((-0.1, 0.18)), y + 0.22, 0.91), (x, y + 0.42, 0.91)], 0.05, DARK)
        with at(side * 4, 0, 2.4):
            it.ice.crystals(5, 1.8, 0.5)
    it.paint.block((-3, 3), (3.6, 4.6), (-1.5, 1.15), stone, 0.18)
    it.paint.ball((0, 4.6, -0.2), (3, 0.3, 1.3), SNOW, sides=10, rough=0.06)
    for step in range(9):
        it.ice.crystal(step * 0.34 - 1.36, 3.6, 1, dice.uniform(0.3, 0.8), 180)
    it.cold.line([(0.3 * sin(step * tau / 4), 4.1 + 0.3 * cos(step * tau / 4), 1.16) for step in range(5)], 0.06, DARK)
    it.save("village/barrow_mouth")


def boat():
    it = Model("boat")
    rings = [[(x * width, y, z * length) for x, _, z in circle(1, 0, 10)] for width, length, y in ((0.3, 1.3, -0.1), (0.7, 1.8, 0.45), (0.58, 1.62, 0.45), (0.35, 1.3, 0.15))]
    it.paint.loft(rings, [TIMBER, rgb(0x3C7898), PLANK, dim(PLANK, 0.5)])
    for z in (-0.6, 0.5):
        it.paint.box((-0.55, 0.55), (0.32, 0.38), (z - 0.15, z + 0.15), PLANK)
    it.save("village/boat")


def build():
    house("hall", 9, 5.6, rgb(0xB8503C), rgb(0x2C6878))
    house("cottage", 5.6, 4.4, rgb(0x487898), rgb(0xB84830))
    house("hut", 5.2, 4.2, rgb(0xD0A050), rgb(0x4C7840))
    for make in (forge, stall, mill, hearth, lamp, barrow_mouth, boat):
        make()
