#!/usr/bin/env python3
"""Makes the platformer's backdrops. Each is five layers that repeat sideways: the sky, the sky with its sun or moon,
and three ranges from far to near."""

import random
from math import hypot, sin, tau

from pixels import Picture, dither, grid
from platformer_cast import PACK

WIDTH, HEIGHT = 320, 256


def layer():
    return Picture(WIDTH, HEIGHT, wraps=True)


def skyline(seed, level, waves, shape=sin):
    """A height for each x. `waves` gives the pixels of each, by how many times it fits in the layer."""
    dice = random.Random(seed)
    phases = {count: dice.random() * tau for count in waves}
    return [
        round(level + sum(size * shape(tau * count * x / WIDTH + phases[count]) for count, size in waves.items()))
        for x in range(WIDTH)
    ]


def peak(angle):
    return abs(angle / tau % 1 - 0.5) * 4 - 1


def land(picture, tops, ramp, rim=None):
    """All below a skyline, fading along a ramp into the mist."""
    highest = min(tops)
    for x, top in enumerate(tops):
        picture.box(x, top, 1, HEIGHT - top, lambda x, y: dither(ramp, (y - highest - 12) / 64, x, y, 0.5))
        picture.dot(x, top, rim)
    return picture


def pines(picture, tops, seed, count, tallest, color):
    dice = random.Random(seed)
    for _ in range(count):
        x, height = dice.randrange(WIDTH), dice.randint(tallest // 2, tallest)
        for down in range(height + 3):
            half = round(down * 0.22 + down % 5 * 0.45 * min(down / 10, 1))
            picture.box(x - half, tops[x] - height + down, half * 2 + 1, 1, color)
    return picture


def sky(ramp, stars):
    picture, dice = layer().fill(lambda x, y: dither(ramp, (y - 36) / 128, x, y, 0.45)), random.Random(2)
    for index in range(stars):
        x, y = dice.randrange(WIDTH), dice.randrange(20 + stars)
        picture.stamp(x, y, ".a. aba .a." if index % 9 == 0 else "ab"[index % 2], dict(a="#8f8cc8", b="#f4eeff"))
    return picture


def clouds(picture, places, body, belly):
    dice = random.Random(4)
    for x, y, size in places:
        cloud = Picture(size * 3, 20)
        for step in range(-3, 4):
            height = (4 - abs(step)) * size / 16 + dice.uniform(1, 3)
            cloud.oval(size * 1.5 + step * size / 3.5, 19, size / 3, height, lambda x, y: belly if y > 17 else body)
        picture.paste(cloud, x, y).box(x + size // 4, y + 21, size, 1, belly)
    return picture


def with_disc(plain, x, y, radius, ramp):
    """A copy with a sun or moon: the ramp's first colour, and the others in rings round it."""

    def shade(across, down):
        beyond = hypot(across - x, down - y) - radius
        return ramp[0] if beyond < 0 else dither([*ramp[1:], None], beyond / radius, across, down, 0.6)

    return layer().paste(plain).box(x - radius * 2, y - radius * 2, radius * 4, radius * 4, shade)


def dusk():
    plain = sky(["#3b3270", "#55407f", "#7c4d8c", "#ab5c8f", "#d9738a", "#f2957f", "#fbb97d", "#ffd894"], 40)
    sunny = with_disc(plain, 222, 122, 19, ["#fff6cf", "#ffe2a0", "#ffcf8c"])
    far = land(
        layer(), skyline(8, 143, {2: 10, 5: 9, 11: 3, 23: 1}, peak), ["#a5638f", "#b86f90", "#cf8290"], "#e89a94"
    )
    clouds(far, [(10, 52, 26), (130, 74, 18), (215, 44, 22), (255, 88, 13)], "#c9709a", "#f7a596")
    hills, woods = skyline(3, 160, {2: 6, 3: 5, 7: 1}), skyline(6, 178, {1: 4, 4: 4})
    middle = pines(land(layer(), hills, ["#74508a", "#82578c", "#94608e"]), hills, 1, 44, 15, "#74508a")
    near = pines(land(layer(), woods, ["#493c6e", "#493c6e", "#40356a"]), woods, 2, 24, 40, "#493c6e")
    return [plain, sunny, far, middle, near]


def cavern(seed, gap, color, rim):
    """A floor and a roof of spikes, `gap` pixels from the middle."""
    picture, dice = layer(), random.Random(seed)
    for side in (-1, 1):
        reach = skyline(seed + side, gap, {2: 6, 5: 4, 13: 2})
        for _ in range(11):
            middle, length = dice.randrange(WIDTH), dice.randint(14, 52)
            for aside in range(-12, 13):
                reach[(middle + aside) % WIDTH] -= round(length * (1 - abs(aside) / 13) ** 2.6)
        for x, free in enumerate(reach):
            for y in range(free, HEIGHT // 2 + 1):
                picture.dot(x, HEIGHT // 2 + side * y, rim if y < reach[x - 1] else color)
    return picture


def cave():
    plain = sky(["#141a33", "#182542", "#1c3350", "#20435c", "#245268", "#20435c"], 0)
    ranges = [
        cavern(1, 44, "#1b3450", "#27566c"),
        cavern(5, 62, "#172642", "#20435c"),
        cavern(9, 80, "#121a32", "#1b3450"),
    ]
    return [plain, plain, *ranges]


def night():
    plain, dice = sky(["#0f1233", "#151a42", "#1c2554", "#263468", "#33477c", "#456090"], 120), random.Random(1)
    plain.box(0, 156, WIDTH, 100, lambda x, y: dither(["#2f4c82", "#253c70", "#1d2f5e"], (y - 156) / 50, x, y, 0.5))
    for _ in range(90):
        plain.box(dice.randrange(WIDTH), dice.randint(157, 230), dice.randint(3, 10), 1, "#3c5c94")
    moonlit = with_disc(plain, 84, 84, 14, ["#f6f2dc", "#456090", "#33477c", "#263468"])
    for x, y, size in ((80, 79, 3), (90, 88, 2.4), (81, 91, 1.6), (89, 77, 1.3)):
        moonlit.oval(x, y, size, size, "#d8d6cc")
    for y in range(157, 210, 2):
        length = dice.randint(4, 10 + (y - 156) // 3)
        moonlit.box(84 - length / 2 + dice.randint(-5, 5), y, length, 1, "#c6d4e4" if y < 178 else "#7f9cc4")
    far = clouds(layer(), [(20, 92, 24), (150, 50, 20), (225, 104, 17)], "#2c3c72", "#4f689c")
    return [
        plain,
        moonlit,
        far,
        stacks([(60, 26, 16), (215, 36, 24)], 164, "#23335f"),
        stacks([(30, 13, 52), (52, 9, 26), (200, 17, 40)], 206, "#1a2248"),
    ]


def stacks(rocks, shore, color):
    """Rocks in the sea, each given as its middle, half its width and its height."""
    picture, ragged = layer(), skyline(2, 0, {17: 2, 41: 1}, peak)
    for middle, half, height in rocks:
        for aside in range(-half, half + 1):
            top = shore - round(height * (1 - abs(aside / half) ** 2.5)) + ragged[(middle + aside) % WIDTH]
            picture.box(middle + aside, top, 1, shore - top, color).dot(middle + aside, top, aside < 0 and "#3c5288")
        picture.box(middle - half - 3, shore, half * 2 + 7, 1, "#5f7fb0")
    return picture


if __name__ == "__main__":
    for backdrop in (dusk, cave, night):
        grid(backdrop(), 1).save(f"{PACK}/sprites/{backdrop.__name__}.png")
