#!/usr/bin/env python3
"""Makes the platformer's pixel font, which is sharp at sizes that are multiples of 11, and its logo."""

import struct

from files import write
from pixels import INK, Picture, grid
from platformer_cast import COLORS, FLAMES, PACK

# Each glyph's rows from the height of a capital down, as numbers in base 32 whose highest bit is the left pixel.
GLYPHS = dict(
    entry.split("=")
    for entry in """
    A=ehhvhhh B=uhhuhhu C=ehggghe D=uhhhhhu E=vgguggv F=vgguggg G=ehgnhhf H=hhhvhhh I=s88888s J=6222iic K=hikokih
    L=ggggggu M=hrllhhh N=hpljhhh O=ehhhhhe P=uhhuggg Q=ehhhlid R=uhhukih S=ehge1he T=v444444 U=hhhhhhe V=hhhhaa4
    W=hhhllrh X=hha4ahh Y=hha4444 Z=v1248gv a=00c2eie b=ggsiiis c=00eggge d=22eiiie e=00ciuge f=68s8888 g=00eiiie2c
    h=ggsiiii i=g0ggggg j=80888888g k=ggikoki l=gggggg8 m=00qllll n=00siiii o=00ciiic p=00siiisgg q=00eiiie22
    r=00moggg s=00egc2s t=88s8884 u=00iiiie v=00hhaa4 w=00hllla x=00ha4ah y=00iiiie2c z=00u48gu 0=ciiiiic 1=4c4444e
    2=ci248gu 3=ci242ic 4=iiiu222 5=ugs22ic 6=cggsiic 7=u224888 8=ciiciic 9=ciie22c .=000000g ,=0000008g !=ggggg0g
    ?=ci24808 :=00g000g '=gg /=22448gg -=000s +=044v44 %=pp248jj (=8ggggg8 )=g88888g
    """.split()
)
PIXEL, ABOVE, BELOW = 100, 9, 2  # font units; pixels above and below the baseline


def dots(letter):
    return [(x, y) for y, row in enumerate(GLYPHS.get(letter, "")) for x in range(5) if int(row, 32) >> 4 - x & 1]


def advance(letter):
    return max((x for x, _ in dots(letter)), default=1) + 2


def glyph(letter):
    """A square for each pixel."""
    squares = dots(letter)
    if not squares:
        return b""
    corners = [(x + across, 7 - y - down) for x, y in squares for across, down in ((0, 0), (1, 0), (1, 1), (0, 1))]
    axes = [[PIXEL * place for place in axis] for axis in zip(*corners)]
    steps = [now - before for axis in axes for before, now in zip([0, *axis], axis)]
    head = struct.pack(">5h", len(squares), *map(min, axes), *map(max, axes))
    ends = struct.pack(f">{len(squares)}HH", *range(3, len(corners), 4), 0)
    return head + ends + b"\1" * len(corners) + struct.pack(f">{len(steps)}h", *steps)


def font():
    """TrueType, with only the tables that drawing needs."""
    letters = [None, *sorted([" ", *GLYPHS])]
    shapes, count = [*map(glyph, letters)], len(letters)
    size, top, bottom = (ABOVE + BELOW) * PIXEL, ABOVE * PIXEL, -BELOW * PIXEL
    codes = b"".join(
        struct.pack(">3I", ord(letter), ord(letter), index) for index, letter in enumerate(letters) if letter
    )
    tables = {
        b"cmap": struct.pack(">4HI2H3I", 0, 1, 3, 10, 12, 12, 0, 16 + len(codes), 0, count - 1) + codes,
        b"glyf": b"".join(shapes),
        b"head": struct.pack(">4I2H16x4h5h", 1 << 16, 0, 0, 0x5F0F3CF5, 0, size, 0, bottom, size, top, 0, 8, 2, 1, 0),
        b"hhea": struct.pack(">I3hH22xH", 1 << 16, top, bottom, 0, size, count),
        b"hmtx": b"".join(struct.pack(">Hh", advance(letter) * PIXEL, 0) for letter in letters),
        b"loca": b"".join(struct.pack(">I", sum(map(len, shapes[:index]))) for index in range(count + 1)),
        b"maxp": struct.pack(">I3H22x", 1 << 16, count, 4 * 35, 35),
    }
    index, body = struct.pack(">I4H", 1 << 16, len(tables), 64, 2, 48), b""
    for name, table in tables.items():
        padded = table + b"\0" * (-len(table) % 4)
        checksum = sum(word for (word,) in struct.iter_unpack(">I", padded)) % 2**32
        index += name + struct.pack(">3I", checksum, 12 + 16 * len(tables) + len(body), len(table))
        body += padded
    return index + body


def logo(flame):
    """The name in dripping wax, with a flame for the dot of its i."""
    wax, left = Picture(128, 56), 5
    for letter in "Wick":
        for x, y in dots(letter):
            if (letter, y) != ("i", 0):
                wax.oval(left + x * 6 + 3, 14 + y * 5 + 3, 4.6, 4.6, COLORS["c"])
        left += advance(letter) * 6
    shaded = Picture(128, 56)
    for x, y in wax.dots:
        melted = y < 29 + (0, 1, 4, 5, 4, 1, 0, 0, 2, 2, 0)[x % 11]
        shaded.dot(x, y, COLORS["s" if (x, y + 2) not in wax.dots else "W" if melted else "c"])
    picture = Picture(128, 56).paste(shaded.outline(), 0, 2).paste(shaded)
    return picture.paste(Picture(5, 6).stamp(0, 0, flame, COLORS).scaled(3), 36, 2).box(43, 19, 2, 4, INK)


if __name__ == "__main__":
    write(f"{PACK}/fonts/wick.ttf", font())
    grid([*map(logo, FLAMES)], 1).save(f"{PACK}/sprites/logo.png")
