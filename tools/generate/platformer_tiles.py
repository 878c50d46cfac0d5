#!/usr/bin/env python3
"""Makes the platformer's tiles, and the scenery that stands on them."""

import random
from math import hypot, sin, tau

from pixels import INK, Picture, dither, grid
from platformer_cast import COLORS, PACK

# Earth and what grows on it, each from dark to light.
MEADOW = ["#4a2c3f", "#5e3843", "#74464a", "#96604f"], ["#2f6b54", "#4b9a52", "#86c456", "#cbe873"]
CAVE = ["#2b2a4a", "#3a3a5e", "#4a4d74", "#666e96"], ["#24566a", "#2f8587", "#4fbfa0", "#a0f0c4"]
CLIFF = ["#262645", "#333558", "#42476d", "#5d6690"], ["#23505c", "#2f7566", "#4d9f74", "#9bd49a"]
LEAVES = ["#2c4f52", "#356b52", "#4f9150", "#8fbb58"]
STONE = ["#3d3858", "#5b5678", "#7f7a9c", "#aaa5c0"]
PEBBLES = [(3, 2), (11, 4), (6, 9), (14, 12), (1, 13)]
FRINGE = [4, 5, 6, 5, 4, 4, 5, 7, 6, 4, 3, 4, 5, 6, 5, 4]


def cobble(x, y):
    """Rounded stones, lit from above, that repeat every 16 pixels."""
    ways = [((x - px + 8) % 16 - 8, (y - py + 8) % 16 - 8) for px, py in PEBBLES]
    near, other = sorted(ways, key=lambda way: hypot(*way))[:2]
    room = hypot(*other) - hypot(*near)
    return 0 if room < 1.1 else 2 if room < 3.2 and near[1] < -1 else 1


def ground(sides, earth, grass):
    """`sides` adds 1, 2, 4 and 8 where the tile is open above, to the right, below and to the left."""

    def shade(x, y):
        up, right, down, left = (gap if sides >> bit & 1 else 99 for bit, gap in enumerate((y, 15 - x, 15 - y, x)))
        across, along = min(left, right), min(up, down)
        depth = min(across, along, across + along - 2)
        if depth <= 0:
            return INK if depth == 0 else None
        if up <= FRINGE[x]:
            return grass[3 if up == 1 else 0 if up == FRINGE[x] else 2 if up < FRINGE[x] - 2 else 1]
        if up <= FRINGE[x] + 1 or down == 1:
            return earth[0]
        return earth[cobble(x, y) + (across <= 2 or up <= FRINGE[x] + 4)]

    return Picture(16, 16).fill(shade)


def water(frame, is_surface):
    def shade(x, y):
        depth = y - 4 - round(1.2 * sin(tau * (x / 16 + frame / 8))) if is_surface else 16 + y
        glints = depth in (4, 8, 21, 27) and (x + depth * 3 + frame * (2 if depth % 8 else -2)) % 16 < 3
        if depth <= 0:
            return "#e2f8ff" if depth == 0 else None
        return "#5fb4e6" if depth < 3 or glints and is_surface else "#3f86cc" if depth < 7 or glints else "#3168b4"

    return Picture(16, 16).fill(shade)


def thorns():
    spike = "..W.. ..W.. .WaI. .WaI. .aiI. aaiII aiiII aiiII"
    picture = Picture(16, 16, wraps=True).stamp(1, 8, spike, COLORS).stamp(9, 8, spike, COLORS)
    return picture.outline()


def plant(frame, grass, bloom):
    """Blades that sway, with flowers if they have a colour."""
    picture = Picture(16, 16)
    for root, height in ((2, 4), (4, 7), (6, 3), (10, 5), (12, 8), (14, 3)):
        lean = 1.3 * sin(tau * frame / 4 + root * 0.2) + (root % 3 - 1)
        for up in range(height):
            picture.dot(root + lean * (up / 8) ** 2, 15 - up, grass[1 + (up > 2)])
        if bloom and height > 6:
            picture.stamp(root - 1 + round(lean * 0.8), 14 - height, ".x. xyx .x.", {**COLORS, "x": bloom})
    return picture


def crystal(frame):
    shards = "....a..... ...aAd.... ...aAd..a. ...aAd.aAd a..aAd.aAd Ad.aAdaAd. aAdaAdaAd. .aAAAdAd.."
    picture = Picture(16, 16).stamp(3, 8, shards, COLORS).outline("#27407a")
    return picture.stamp(*[(5, 7), (10, 9), (0, 99), (0, 99)][frame], ".W. WWW .W.", COLORS)


def stalactite():
    rows = "3221110.210 3221110.210 .32110..21. .32110..2.. .3211...... ..210...... ..21....... ..21....... ...1......."
    return Picture(16, 16).stamp(3, 0, rows, dict(zip("0123", CAVE[0]))).outline()


def fence():
    picture = Picture(16, 16).box(0, 8, 16, 2, COLORS["B"]).box(0, 12, 16, 1, COLORS["B"])
    return picture.stamp(6, 5, ".l. " + "lbB " * 10, COLORS)


def plank():
    picture = Picture(16, 16).box(0, 0, 16, 6, INK).box(0, 1, 15, 4, COLORS["b"]).box(0, 1, 15, 1, COLORS["l"])
    return picture.box(0, 4, 15, 1, COLORS["B"]).dot(2, 2, COLORS["B"]).dot(12, 2, COLORS["B"])


def sign():
    board = "llllllllll.. bbbbbbWbbbl. bbWWWWWWbbbb bbbbbbWbbbB. BBBBBBBBBB.. " + "....bB...... " * 7
    return Picture(16, 16).stamp(2, 4, board, COLORS).outline()


def foliage(picture, clumps, leaves):
    """Clumps of leaves, the later in front, each lit from the upper right."""
    rustle = random.Random(5)
    for x, y, size in clumps:
        for layer, color in enumerate(leaves):
            reach = size * (1 - layer * 0.24)
            middle = x + layer * size * 0.1, y - layer * size * 0.17
            picture.oval(*middle, reach, reach * 0.85, color)
            for turn in range(12):
                angle = tau * (turn + rustle.random()) / 12
                picture.oval(
                    middle[0] + reach * sin(angle + tau / 4), middle[1] + 0.85 * reach * sin(angle), 2, 1.5, color
                )
    return picture


def tree():
    picture = Picture(64, 80)
    for y in range(36, 80):
        half, middle = 3 + max(y - 70, 0) ** 2 / 22, 32 + 1.5 * sin(y / 8)
        picture.box(middle - half, y, half * 2, 1, "#4a2c3f").box(middle, y, half - 1, 1, "#6e4034")
    return foliage(picture, [(32, 18, 14), (17, 30, 12), (47, 30, 12), (25, 41, 10), (41, 42, 9), (33, 31, 10)], LEAVES)


def bush():
    return foliage(Picture(64, 80), [(17, 73, 9), (8, 78, 6), (26, 78, 6)], LEAVES)


def doorway():
    picture = Picture(64, 80)
    for across, down, color in ((19, 36, STONE[1]), (18, 35, STONE[2]), (13, 29, STONE[0]), (11, 27, "#150f24")):
        picture.oval(24, 80, across, down, color)
    for joint in range(1, 10):
        for reach in range(8):
            angle = tau * joint / 20
            picture.dot(
                23.5 + (12 + reach * 0.85) * sin(angle + tau / 4), 80 - (28 + reach * 0.95) * sin(angle), STONE[0]
            )
    return foliage(picture.outline(), [(16, 50, 4), (22, 46, 4), (6, 78, 4), (42, 78, 4)], MEADOW[1][:3])


def lighthouse():
    picture = Picture(48, 128)
    white, red = ["#8d8fb8", "#c3c3dc", "#eeeaf0", "#c3c3dc"], ["#6e2848", "#a02f4c", "#d9505a", "#a02f4c"]
    for y in range(44, 128):
        half = 11 + (y - 44) // 12
        ramp = STONE[:3] + STONE[1:2] if y > 119 else red if (y - 44) // 15 % 2 else white
        picture.box(24 - half, y, half * 2, 1, lambda x, y: dither(ramp, (x - 24 + half) / half / 2.2, x, y, 0.4))
    for y in (62, 84):
        picture.stamp(22, y, ".kk. kIIk kIIk kIIk kIIk kkkk", COLORS)
    picture.oval(24, 114, 7, 7, INK).box(17, 114, 14, 14, INK).oval(24, 114, 6, 6, COLORS["B"])
    picture.box(18, 114, 12, 14, lambda x, y: COLORS["B" if x % 3 == 2 else "b"]).dot(27, 120, COLORS["y"])
    picture.box(6, 41, 36, 3, COLORS["I"]).box(6, 41, 36, 1, COLORS["i"]).box(10, 44, 28, 2, INK)
    for y in range(10):
        picture.box(22 - y * 1.5, 6 + y, 4 + y * 3, 1, lambda x, y: dither(red, (x - 8) / 34, x, y, 0.4))
    picture.box(23, 2, 2, 4, COLORS["y"]).outline()
    for x in (11, 35):
        picture.box(x, 16, 2, 25, COLORS["I"]).box(x + 1, 16, 1, 25, INK)
    return picture


def tiles():
    frames = [ground(sides, *theme) for theme in (MEADOW, CAVE, CLIFF) for sides in range(16)]
    frames += [water(frame, is_surface) for is_surface in (True, False) for frame in range(8)]
    frames += [plant(frame, MEADOW[1], bloom) for bloom in (None, "#ffe3ec") for frame in range(4)]
    frames += [plant(frame, CLIFF[1], "#b9a8ff") for frame in range(4)] + [*map(crystal, range(4))]
    frames += [thorns(), stalactite(), fence(), sign(), plank()]
    sheet = Picture(256, 224).paste(grid(frames, 16))
    sheet.paste(grid([tree(), bush(), doorway()], 3), 0, 96)
    return sheet.paste(lighthouse(), 192, 96)


if __name__ == "__main__":
    tiles().save(f"{PACK}/sprites/tiles.png")
