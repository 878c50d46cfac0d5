#!/usr/bin/env python3
"""Makes the pictures of the 2D template, with the platformer's brushes."""

from pixels import Picture, grid
from platformer_backdrops import clouds, land, layer, peak, pines, sky, skyline
from platformer_cast import COLORS, spark
from platformer_tiles import MEADOW, ground, plank, plant, tree

SPRITES = "content/templates/2d/sprites"
EARTH = ["#7a4a3a", "#935c42", "#a8704c", "#c68c5a"]
FOX = """
    .....o....o. .....oB..Bo. .....oooooo. ....oooooooo ....ookoooko WW..WokoookW
    WWo..WWWWkW. .ooooooWWW.. ..oooooWWo.. ....oooooo..
"""


def fox(legs, bob):
    picture = Picture(16, 16).stamp(4, 13, legs, COLORS)
    return picture.stamp(1, 3 + bob, FOX, COLORS).outline()


def backdrop():
    plain = sky(["#4a90e0", "#5aa4ec", "#72baf4", "#90d0f8", "#b4e4fa", "#d8f4fa"], 0)
    far = land(
        layer(), skyline(8, 138, {2: 10, 5: 9, 11: 3, 23: 1}, peak), ["#8cb4e0", "#9cc4e6", "#b0d6ea"], "#eaf8ff"
    )
    clouds(far, [(10, 56, 26), (130, 76, 18), (215, 48, 22)], "#ffffff", "#d0e8fa")
    hills = skyline(3, 160, {2: 6, 3: 5, 7: 1})
    return [plain, far, pines(land(layer(), hills, ["#62a8a4", "#72b4a4", "#84c0a4"]), hills, 1, 36, 24, "#62a8a4")]


stand, run = "..B..B.. ..B..B..", [".B....B. B......B", "..B.B... .B...B..", "...BB... ...BB..."]
grid([fox(stand, 0), fox(stand, 1), *map(fox, run, (-1, 0, 1))], 5).save(f"{SPRITES}/hero.png")

stars = [Picture(16, 16).paste(spark(frame), -4, -8) for frame in range(6)]
daisies = [plant(frame, MEADOW[1], "#ffffff") for frame in range(4)]
tiles = grid([*(ground(sides, EARTH, MEADOW[1]) for sides in range(16)), *stars, *daisies, plank()], 8)
Picture(128, 144).paste(tiles).paste(tree(), 0, 64).save(f"{SPRITES}/tiles.png")
grid(backdrop(), 1).save(f"{SPRITES}/backdrop.png")
