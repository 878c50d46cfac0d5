#!/usr/bin/env python3
"""Makes the platformer's hero, creatures, props and particles."""

from math import cos, hypot, sin, tau

from pixels import INK, Picture, dither, grid

PACK = "content/platformer"
COLORS = {
    "k": INK,
    **dict(W="#fffaea", c="#f7e0b5", s="#dcae82", p="#f79e8c"),  # wax, and a blush
    **dict(r="#e0484f", R="#a02f4c"),  # reds
    **dict(Y="#fff7b8", y="#ffd24a", o="#f58a2e"),  # fire
    **dict(l="#d9a066", b="#a8683f", B="#6e4034"),  # wood
    **dict(i="#7d7ba6", I="#4a4668"),  # iron
    **dict(g="#c4e07a", G="#7fae58", v="#c78ae0", V="#8a52b0"),  # the snail
    **dict(a="#d6f6ff", A="#6cc6f0", d="#3c7fd0"),  # water
}
FLAMES = [
    "..o.. ..o.. .oyo. oyyyo oyYyo .yYy.",
    ".o... .oo.. .oyo. oyyyo oyYyo .yYy.",
    "..... ..o.. .oyo. oyYyo oyYyo .yYy.",
    "...o. ..oo. .oyo. oyyyo oyYyo .yYy.",
]
TRAILING_FLAMES = ["..... o.... ooyo. .oyyo .yYYo .yYy.", ".o... .oo.. oyyo. oyyyo .yYYo .yYy."]
CANDLE = """
    .WWWWWWWW. WWWWWWWWWW WWsWWWWsWW WscssWscsW sccccscccc sccccccccc
    sccccccccc sccccccccc rrrrrrrrrr RRRrrrrrRR ssccccccss
"""
FACES = dict(open="k..k k..k", shut=".... kk.kk", glad="k..k k..k .RR.", hurt="k...k .k.k. k...k")
SCARVES = dict(hang="...r ..rR ..r. ..R.", fly="r... Rrrr .RR.", flap="..rr rrRR R...", lift="r... rr.. .Rrr")
LEGS = dict(
    stand="..BB..BB.. ..BB..BB.. ..BBB.BBB.",
    stride=".BB....BBB BB......BB B.........",
    land="BBB...BB.. B.....BB.. ......BBB.",
    cross="..BBBB.... ..B.BB.... ....BBB...",
    push="..BB..BBB. .BB....BB. .BB.......",
    dangle=".BB....BB. .BB....BB. ..........",
)


def hero(flame, legs="stand", bob=0, face="open", scarf="hang"):
    """`bob` is how many pixels the body sinks."""
    top = 9 + bob
    picture = Picture(24, 24).stamp(7, 20, LEGS[legs], COLORS).stamp(7, top, CANDLE, COLORS)
    picture.stamp(10, top + 7, "p....p", COLORS).stamp(11, top + 5, FACES[face], COLORS)
    picture.stamp(3, top + (8 if scarf == "hang" else 6 if scarf == "lift" else 7), SCARVES[scarf], COLORS)
    return picture.outline().stamp(10, top - 8, flame, COLORS).dot(12, top - 2, INK)


def hero_sheet():
    stand = [hero(FLAMES[n % 4], bob=n // 4 % 2, face="shut" if n == 7 else "open") for n in range(8)]
    gait = [("stride", 0), ("land", 1), ("cross", 1), ("push", 0)]
    run = [hero(TRAILING_FLAMES[n % 2], legs, bob, scarf=("fly", "flap")[n // 2]) for n, (legs, bob) in enumerate(gait)]
    rise, fall = hero(FLAMES[2], "push", -1), hero(FLAMES[0], "dangle", -1, "glad", "lift")
    squat, out = hero(FLAMES[2], bob=2, face="shut", scarf="fly"), hero("", "dangle", face="hurt", scarf="lift")
    cheer = [hero(FLAMES[n], ("stand", "dangle")[n], (1, -1)[n], "glad", ("hang", "lift")[n]) for n in range(2)]
    return grid([*stand, *run, rise, fall, squat, out, *cheer], 6)


def snail(frame):
    reach = (0, 1, 1, 0)[frame]
    picture = Picture(24, 24).box(4 - reach, 21, 14 + reach, 2, COLORS["G"]).box(6, 20, 12, 2, COLORS["g"])
    picture.stamp(14 + reach, 12 + frame // 2, "WW.WW Wk.Wk .G.G. .ggg. ggggg gggkg ggggg gggG. ggG..", COLORS)
    shell = "..vvvvv.. .vvWvvvv. vvVVVVvvV vVvvvvVvV vVvVVvVvV vVvVvvVvV vVvvVVvvV .VVvvvvV. ..VVVVV.."
    return picture.stamp(5, 12 + reach, shell, COLORS).outline()


def moth(frame):
    wings = [
        "WWa..... WvWWa... WWWWWa.. .aWWWa.. ..iaaa.. ...ii...",
        "........ .WWWa... WvWWWa.. WWWWWa.. .iaaaa.. ..iii...",
    ]
    wings += ["........ ........ ...aaa.. .WWWWa.. WvWWaa.. WWai.... .a......", wings[1]]
    picture = Picture(24, 24).stamp(4, 11, wings[frame], COLORS)
    for (x, y), color in list(picture.dots.items()):
        picture.dot(23 - x, y, color)
    return picture.stamp(9, 11, "l....l .l..l. .llll. lrllrl .llll. .bbbb. .llll. ..bb..", COLORS).outline()


def mushroom(squash):
    picture = Picture(24, 24).box(9, 17, 6, 7, COLORS["c"]).box(9, 17, 2, 7, COLORS["s"])
    cap = Picture(24, 18 + max(squash, 0)).oval(12, 18 + squash, 8 + squash / 2, 8 - squash / 2, COLORS["r"])
    cap.fill(lambda x, y: (x, y) in cap.dots and y >= cap.height - 2 and COLORS["R"])
    spots = "....WW...... ....WW...W.. WW......WWW. WW...W...W.."
    return picture.paste(cap).stamp(6, 12 + squash * 1.4, spots, COLORS).outline()


def spark(frame):
    width = (1, 0.8, 0.45, 0.2, 0.45, 0.8)[frame]

    def shade(x, y):
        reach = (abs(x - 11) / width) ** 0.75 + abs(y - 15) ** 0.75
        return COLORS["Y" if reach < 1.8 else "y"] if reach < 3.1 else None

    return Picture(24, 24).fill(shade).outline("#c2562e")


def drop(size):
    shapes = ["A", "AA .d", ".A. aAA .d.", ".A. .A. aAA aAA AAd .d."]
    return Picture(24, 24).stamp(11, 8, shapes[size], COLORS)


def lantern(flame):
    picture = Picture(24, 40).box(5, 8, 2, 32, COLORS["b"]).box(6, 8, 1, 32, COLORS["B"]).box(4, 37, 4, 3, COLORS["B"])
    picture.box(4, 7, 13, 2, COLORS["b"]).box(4, 7, 13, 1, COLORS["l"]).stamp(7, 9, "..B .B. B..", COLORS)
    cage = "....I.... ...iII... .iiiIIII. " + ".IxxxxxI. " * 7 + ".iiiIIII. ...III..."
    picture.stamp(10, 9, cage, {**COLORS, "x": "#b8542e" if flame else "#33304f"}).outline()
    return picture.stamp(12, 13, flame or "..... ..... ..... ..k.. .ccs. .ccs.", COLORS)


def raft():
    picture = Picture(48, 10).box(1, 1, 46, 6, COLORS["b"]).box(1, 1, 46, 2, COLORS["l"]).box(1, 6, 46, 1, COLORS["B"])
    for x in (12, 23, 35):
        picture.box(x, 1, 1, 6, COLORS["B"])
    for x in (4, 41):
        picture.stamp(x, 1, "iii iWi iiI III iiI III III .I.", COLORS)
    return picture.outline()


def halo():
    ramp = ["#ffc04030", "#ffb8381c", "#ffb0300e", "#ffa83006", None]
    return Picture(64, 64).fill(lambda x, y: dither(ramp, hypot(x - 31.5, y - 31.5) / 34, x, y, 0.3))


def beam():
    ramp = ["#ffe9a0a0", "#ffe08a70", "#ffd27a48", "#ffc87028", "#ffc07012", None]

    def shade(x, y):
        aside = abs(y - 39.5) / (5 + x * 0.13)
        return aside < 1 and dither(ramp, x / 300 + aside**3 * 0.35, x, y, 0.5)

    return Picture(256, 80).fill(shade)


def puff(frame):
    picture = Picture(8, 8).oval(4, 4, *[(3, 4, 3.4, 2.2, 1.2)[frame]] * 2, "#ffffff")
    return picture.fill(lambda x, y: (x, y) in picture.dots and x + y > 8 and "#cfc8e0")


def twinkle(frame):
    picture = Picture(8, 8).dot(3, 3, "#ffffff")
    for arm in range(4):
        for reach in range((3, 4, 2, 2, 0)[frame]):
            picture.dot(3 + reach * cos(arm * tau / 4), 3 + reach * sin(arm * tau / 4), "#ffffff")
    return picture


if __name__ == "__main__":
    hero_sheet().save(f"{PACK}/sprites/hero.png")
    things = [*map(snail, range(4)), *map(moth, range(4)), *map(mushroom, (0, 3, -2, 1))]
    grid([*things, *map(spark, range(6)), *map(drop, range(4))], 6).save(f"{PACK}/sprites/things.png")
    grid([lantern(flame) for flame in (None, *FLAMES)], 5).save(f"{PACK}/sprites/lantern.png")
    raft().save(f"{PACK}/sprites/raft.png")
    halo().save(f"{PACK}/sprites/halo.png")
    beam().save(f"{PACK}/sprites/beam.png")
    grid([*map(puff, range(5)), *map(twinkle, range(5))], 5).save(f"{PACK}/particles/specks.png")
    Picture(11, 11).paste(spark(0), -6, -10).save(f"{PACK}/images/spark.png")
