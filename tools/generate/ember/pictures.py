#!/usr/bin/env python3
"""Paints the icons and the title of content/ember. A shape gives the distance to its edge, below 0 inside."""

from math import cos, exp, hypot, sin, tau

from shapes import PACK, QUEST_MOD, mix, write
from valley import off_line

from files import png

INK, GOLD, BRONZE, WHITE = 0x1C1420, 0xFFDC78, 0xC07C28, 0xFFFFFF


def disc(cx, cy, radius):
    return lambda x, y: hypot(x - cx, y - cy) - radius


def stroke(width, *points):
    return lambda x, y: off_line(points, x, y) - width / 2


def polygon(*points):
    ring = [*points, points[0]]

    def distance(x, y):
        crossings = sum((ay > y) != (by > y) and x < ax + (y - ay) / (by - ay) * (bx - ax) for (ax, ay), (bx, by) in zip(ring, ring[1:]))
        return off_line(ring, x, y) * (-1 if crossings % 2 else 1)

    return distance


def union(*shapes):
    return lambda x, y: min(shape(x, y) for shape in shapes)


def without(shape, hole):
    return lambda x, y: max(shape(x, y), -hole(x, y))


def star(cx, cy, outer, inner, points):
    radii = [outer, inner] * points
    return polygon(*((cx + r * sin(tau * i / len(radii)), cy - r * cos(tau * i / len(radii))) for i, r in enumerate(radii)))


def flame(cx, foot, size):
    outline = [(0, 0), (-0.2, 0.04), (-0.33, 0.17), (-0.35, 0.34), (-0.27, 0.52), (-0.2, 0.66), (-0.13, 0.52), (-0.1, 0.72), (0.08, 1)]
    outline += [(0.1, 0.78), (0.22, 0.6), (0.33, 0.42), (0.35, 0.26), (0.29, 0.11), (0.17, 0.03)]
    return polygon(*((cx + x * size, foot - y * size) for x, y in outline))


def paint(path, layers, width=96, height=96, span=(0, 96), glow=0):
    """Each layer is a shape, and its colours at the top and the bottom of `span`. The whole gets a dark outline."""

    def channels(code):
        return [code >> shift & 255 for shift in (16, 8, 0)]

    def pixel(x, y):
        distances = [shape(x + 0.5, y + 0.5) for shape, _, _ in layers]
        edge = min(distances)
        color, opacity = channels(INK), min(max(3.5 - edge, 0), 1)
        for distance, (_, top, bottom) in zip(distances, layers):
            fill = mix(channels(top), channels(bottom), min(max((y - span[0]) / (span[1] - span[0]), 0), 1))
            color = mix(color, fill, min(max(0.5 - distance, 0), 1))
        if glow:
            opacity = max(opacity, 0.55 * exp(-((edge / glow) ** 2)))
        return [*map(round, color), round(opacity * 255)]

    write(path, png(width, height, pixel))


def charm(jewel, top, bottom):
    return [(stroke(4, (22, 10), (30, 30), (48, 42), (66, 30), (74, 10)), BRONZE, BRONZE), (disc(48, 62, 27), GOLD, BRONZE), (disc(48, 62, 22), INK, INK), (jewel, top, bottom)]


def heart(cx, cy, size):
    lobes = (disc(cx + side * size * 0.45, cy - size * 0.3, size * 0.53) for side in (-1, 1))
    return union(*lobes, polygon((cx - size * 0.87, cy), (cx + size * 0.87, cy), (cx, cy + size * 0.9)))


FLAME = [(flame(48, 90, 84), 0xFFB030, 0xE84018), (flame(48, 86, 46), WHITE, 0xFFD040)]
ICONS = {
    "draught": [
        (union(disc(48, 60, 29), stroke(20, (48, 22), (48, 40))), 0xE8F4FF, 0x88A8C8),
        (without(disc(48, 60, 24), polygon((0, 0), (96, 0), (96, 49), (0, 49))), 0xFF8878, 0xC01838),
        (stroke(13, (42, 13), (54, 13)), BRONZE, 0x603818),
        (stroke(5, (33, 60), (37, 70)), WHITE, 0xFFC0C0),
    ],
    "coin": [(disc(48, 48, 36), GOLD, BRONZE), (disc(48, 48, 27), BRONZE, GOLD), (star(48, 48, 20, 8, 4), WHITE, GOLD)],
    "sun_seal": [(star(48, 48, 44, 28, 10), GOLD, 0xF07820), (disc(48, 48, 23), 0xB85018, 0xB85018), (disc(48, 48, 19), WHITE, 0xFFB830)],
    "moon_seal": [(disc(48, 48, 39), 0xC8E0F8, 0x6080B8), (disc(48, 48, 33), 0x24305C, 0x182040), (without(disc(48, 48, 26), disc(60, 41, 22)), WHITE, 0x78D0FF)],
    "star_iron": [
        (polygon((12, 62), (24, 28), (56, 14), (84, 36), (80, 72), (44, 84)), 0x7068A8, 0x302C58),
        (polygon((24, 28), (56, 14), (84, 36), (50, 50)), 0xC0B8F0, 0x7870B8),
        (star(36, 58, 17, 4, 4), WHITE, WHITE),
    ],
    "ember": [(disc(48, 52, 39), 0x782818, 0x381018), *FLAME],
    "flame": FLAME,
    "oak_charm": charm(heart(48, 62, 18), 0xD8FF90, 0x38A040),
    "fox_charm": charm(flame(48, 80, 38), GOLD, 0xF05020),
    "sword": [
        (polygon((28, 58), (70, 14), (86, 10), (82, 26), (38, 68)), WHITE, 0x8098B8),
        (stroke(9, (32, 64), (15, 81)), 0x905830, 0x905830),
        (union(stroke(9, (20, 52), (44, 76)), disc(14, 82, 7)), GOLD, BRONZE),
    ],
    "roll": [(stroke(12, *((46 + 28 * sin(i * 0.3 + 2.4), 50 - 28 * cos(i * 0.3 + 2.4)) for i in range(16))), WHITE, 0x78C8E8), (polygon((54, 42), (72, 12), (88, 50)), WHITE, 0x78C8E8)],
    "bag": [
        (union(disc(48, 60, 29), polygon((30, 10), (66, 10), (54, 36), (42, 36))), 0xD8A060, 0x804820),
        (stroke(7, (35, 31), (61, 31), (68, 46)), GOLD, GOLD),
    ],
}
BELL = [
    (disc(48, 78, 9), BRONZE, BRONZE),
    (union(disc(48, 38, 20), disc(48, 15, 7), polygon((28, 38), (68, 38), (72, 62), (82, 75), (14, 75), (24, 62))), 0xFFF0A8, BRONZE),
]


def title():
    """Capitals with thick stems and serifs, 100 high. Each letter is drawn from its own left edge."""

    def stem(x):
        return polygon((x - 8, 0), (x + 26, 0), (x + 18, 9), (x + 18, 91), (x + 26, 100), (x - 8, 100), (x, 91), (x, 9))

    def bowl(top, bottom, reach):
        radius, middle = (bottom - top) / 2, (top + bottom) / 2
        outer = stroke(2 * radius, (10, middle), (reach - radius, middle))
        inner = stroke(2 * radius - 15, (0, middle), (reach - radius - 10, middle))
        return without(without(outer, inner), lambda x, _: x - 10)

    arms = polygon((10, 0), (62, 0), (64, 25), (52, 8), (10, 8)), polygon((10, 92), (54, 92), (68, 72), (64, 100), (10, 100))
    e = union(stem(0), *arms, polygon((10, 44), (42, 44), (50, 34), (50, 62), (42, 52), (10, 52)))
    thin = polygon((-2, 0), (10, 0), (10, 91), (19, 100), (-8, 100), (1, 91), (1, 9), (-8, 0))
    m = union(thin, polygon((0, 0), (22, 0), (52, 68), (82, 0), (90, 0), (45, 100)), stem(82))
    b = union(stem(0), bowl(0, 50, 64), bowl(43, 100, 71))
    r = union(stem(0), bowl(0, 56, 66), polygon((28, 52), (48, 50), (74, 90), (88, 100), (59, 100)))

    def word(x, y):
        near = [letter(x - left, y - 132) for letter, left in ((e, 44), (m, 134), (b, 262), (e, 356), (r, 446)) if -45 < x - left < 145]
        return min(near, default=99) if y > 90 else 99

    rule = union(polygon((40, 252), (262, 249), (262, 255)), polygon((536, 252), (314, 249), (314, 255)), star(288, 252, 11, 5, 4))
    layers = [(flame(288, 120, 100), 0xFF8420, 0xFF8420), (flame(288, 116, 54), 0xFFF0B0, 0xFFF0B0), (word, 0xFFF4C8, 0xF07820), (rule, GOLD, GOLD)]
    paint(PACK / "images/title.png", layers, 576, 284, (132, 232), 11)


if __name__ == "__main__":
    for name, layers in ICONS.items():
        paint(PACK / f"images/icons/{name}.png", layers)
    paint(PACK / "icon.png", ICONS["ember"])
    paint(QUEST_MOD / "images/icons/bell.png", BELL)
    paint(QUEST_MOD / "images/icons/wool_charm.png", charm(union(*(disc(48 + 10 * sin(i * tau / 6), 62 + 10 * cos(i * tau / 6), 8) for i in range(6)), disc(48, 62, 8)), WHITE, 0xC8B898))
    title()
