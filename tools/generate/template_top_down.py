#!/usr/bin/env python3
"""Makes the pictures of the top-down template."""

import random

from pixels import Picture, grid

SPRITES = "content/templates/top_down/sprites"
LEAVES = ["#1f4a38", "#2c6642", "#3c8449", "#5aa454"]
COLORS = {"r": "#c8463c", "R": "#e8705a", "s": "#f4c89c", "k": "#2a2030", "b": "#3c6cb4", "B": "#5a90d8", "l": "#5a3c30"}
BODIES = [
    "..RRRR.. .RRRRRR. rrrrrrrr .ssssss. .skssks. .ssssss. ..BBBB.. sBBBBBBs .bbbbbb.",
    "..RRRR.. .RRRRRR. rrrrrrrr .llllll. .llllll. .slllls. ..BBBB.. sBBBBBBs .bbbbbb.",
    "..RRRR.. .RRRRRR. .rrrrrrr .llssss. .llssks. .lsssss. ..BBBB.. ..BsBB.. ..bbbb..",
]
LEGS = [".ll..ll. .ll..ll.", ".ll..ll. .ll.....", ".ll..ll. .....ll."]


def speckle(picture, chance, colors, count, inside=lambda x, y: True):
    for _ in range(count):
        x, y = chance.randrange(picture.width - 1), chance.randrange(picture.height)
        if inside(x, y) and inside(x + 1, y):
            picture.box(x, y, 2, 1, chance.choice(colors))
    return picture


def ground(base, specks, seed):
    picture = Picture(16, 16)
    picture.box(0, 0, 16, 16, base)
    return speckle(picture, random.Random(seed), specks, 9)


def flowers():
    picture = ground("#7cbc5c", ["#6cac54", "#90cc68"], 2)
    for x, y, petals in [(4, 4, "#fff4e0"), (11, 10, "#f0a0b8")]:
        picture.box(x - 1, y, 3, 1, petals)
        picture.box(x, y - 1, 1, 3, petals)
        picture.dot(x, y, "#f4c840")
    return picture


def hedge(sides):
    top, right, bottom, left = (sides >> bit & 1 for bit in range(4))
    picture = Picture(16, 16)
    picture.box(0, 0, 16, 16, LEAVES[2])
    speckle(picture, random.Random(7), LEAVES[1:], 30)
    picture.box(0, 11, 16, 5 * bottom, LEAVES[1])
    speckle(picture, random.Random(3), LEAVES[:1], 24 * bottom, lambda x, y: y > 11)
    picture.box(0, 1, 16, top, LEAVES[3])
    for is_open, edge in [(top, (0, 0, 16, 1)), (right, (15, 0, 1, 16)), (bottom, (0, 15, 16, 1)), (left, (0, 0, 1, 16))]:
        if is_open:
            picture.box(*edge, LEAVES[0])
    return picture


def tree():
    picture = Picture(32, 40)
    picture.box(13, 24, 6, 14, "#6c4834")
    picture.box(13, 24, 2, 14, "#8c6040")
    for shade, (x, y, across, down) in enumerate([(16, 16, 14, 13), (15, 14, 13, 11), (14, 12, 10, 8), (12, 9, 5, 4)]):
        picture.oval(x, y, across, down, LEAVES[shade])
    speckle(picture, random.Random(5), LEAVES[1:], 110, lambda x, y: (x - 15) ** 2 + (y - 14) ** 2 < 100)
    return picture.outline()


def hero(body, legs):
    return Picture(16, 16).stamp(4, 3, body, COLORS).stamp(4, 12, legs, COLORS).outline()


floors = [ground("#7cbc5c", ["#6cac54", "#90cc68"], 1), flowers(), ground("#d4b47c", ["#c09c68", "#e4c894"], 3)]
grid([hedge(sides) for sides in range(16)] + floors + [Picture(16, 16)], 4).save(f"{SPRITES}/tiles.png")
grid([hero(body, legs) for body in BODIES for legs in LEGS], 3).save(f"{SPRITES}/hero.png")
tree().save(f"{SPRITES}/tree.png")
