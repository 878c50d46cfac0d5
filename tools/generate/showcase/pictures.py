#!/usr/bin/env python3
"""Makes the showcase's hints, its aiming ring and its clouds."""

import random
from math import cos, floor, hypot, sin, tau

from kit import CONTENT, PACK, mix
from props import LETTERS, arc

from effects import clamp, save, smooth

CELL = (192, 128)
NIGHT, PAPER, AMBER, SLATE = (0.05, 0.06, 0.11), (0.93, 0.93, 0.9), (1, 0.74, 0.3), (0.36, 0.39, 0.48)


class Cell:
    """Shapes are painted by their distance in pixels from each point, which is below 0 inside."""

    def __init__(self, bubble=True):
        self.pixels = {}
        if bubble:
            self.box(96, 56, 91, 51, 24, AMBER)
            self.stroke([(88, 106), (96, 119), (104, 106), (96, 106), (96, 115)], AMBER, 6)
            self.box(96, 56, 89, 49, 22, NIGHT)

    def paint(self, distance, color, x, y, reach_x, reach_y):
        for row in range(floor(y - reach_y - 1), floor(y + reach_y + 2)):
            for column in range(floor(x - reach_x - 1), floor(x + reach_x + 2)):
                cover = clamp(0.5 - distance(column + 0.5, row + 0.5) / 1.3)
                *under, opacity = self.pixels.get((column, row), (*color, 0))
                if cover > 0:
                    self.pixels[column, row] = (*mix(under, color, cover), max(opacity, cover))

    def box(self, x, y, half_width, half_height, radius, color):
        def distance(px, py):
            return hypot(max(abs(px - x) - half_width + radius, 0), max(abs(py - y) - half_height + radius, 0)) - radius

        self.paint(distance, color, x, y, half_width, half_height)

    def stroke(self, points, color, width=3.5):
        for (ax, ay), (bx, by) in zip(points, points[1:]):

            def distance(px, py):
                along = clamp(
                    ((px - ax) * (bx - ax) + (py - ay) * (by - ay)) / ((bx - ax) ** 2 + (by - ay) ** 2 + 1e-9)
                )
                return hypot(px - ax - (bx - ax) * along, py - ay - (by - ay) * along) - width / 2

            self.paint(
                distance, color, (ax + bx) / 2, (ay + by) / 2, abs(bx - ax) / 2 + width, abs(by - ay) / 2 + width
            )

    def arrow(self, points, color=AMBER):
        (ax, ay), (bx, by) = points[-2:]
        dx, dy = ((b - a) / hypot(bx - ax, by - ay) * 7 for a, b in ((ax, bx), (ay, by)))
        self.stroke(points, color)
        self.stroke([(bx - dx - dy, by - dy + dx), (bx, by), (bx - dx + dy, by - dy - dx)], color)

    def key(self, x, y, down, letter="", half_width=16, half_height=15):
        self.box(x, y + 4, half_width, half_height, 6, SLATE)
        self.box(x, y + 3 * down, half_width, half_height, 6, AMBER if down else PAPER)
        for points in LETTERS.get(letter, []):
            self.stroke(
                [
                    (x + (px - 0.3) * half_height * 1.1, y + 3 * down - (py - 0.5) * half_height * 1.1)
                    for px, py in points
                ],
                NIGHT,
                3,
            )

    def mouse(self, x, y, *down):
        """`down` has -1 for the left button, and 1 for the right."""
        self.box(x, y, 22, 32, 20, PAPER)
        self.box(x, y + 14, 19, 15, 15, SLATE)
        for side in (-1, 1):
            self.box(x + side * 9.7, y - 14.5, 8.5, 12.5, 7, AMBER if side in down else SLATE)

    def flame(self, x, y, size):
        for step in range(14):
            rise = step / 14
            radius = size * 0.5 * (1 - rise)
            self.box(x + sin(rise * 5) * size * 0.1, y - rise * size, radius, radius, radius, AMBER)
        self.box(x, y + size * 0.12, size * 0.2, size * 0.24, size * 0.2, PAPER)


def move(cell, frame):
    for index, (x, y, letter) in enumerate([(68, 35, "W"), (103, 72, "D"), (68, 72, "S"), (33, 72, "A")]):
        cell.key(x, y, index == frame, letter)
    cell.mouse(150 + (0, 5, 0, -5)[frame], 56)


def jump(cell, frame):
    cell.key(96, 78, frame, half_width=62, half_height=12)
    cell.arrow([(96 + t * 8, 24 + t * t * 1.1) for t in range(-5, 6 if frame else -1)])


def run(cell, frame):
    cell.key(50, 54, frame, half_width=32, half_height=20)
    outline = [(0, -12), (12, 1), (5, 1), (5, 11), (-5, 11), (-5, 1), (-12, 1), (0, -12)]
    cell.stroke([(50 + x, 54 + 3 * frame + y) for x, y in outline], NIGHT, 3)
    for step in range(2):
        x = 96 + step * 16
        cell.stroke([(x, 42), (x + 13, 56), (x, 70)], PAPER if frame or step == 0 else SLATE, 5)
    cell.flame(158 - 8 * frame, 66, 28)


def throw(cell, frame):
    cell.mouse(52, 56, -frame)
    cell.arrow([(102 + t * 4, 50 + t * t * 0.5) for t in range(-4, 5)], AMBER if frame else SLATE)
    cell.flame(150, 70, 36 if frame else 16)


def use(cell, frame):
    cell.key(56, 54, frame, "F", 24, 24)
    turn = arc(0, 0, 26, frame / 4, 0.75 + frame / 4, 16)
    cell.arrow([(132 + x, 56 - y) for x, y in turn])


def scope(cell, frame):
    cell.mouse(52, 56, *[(), (1,), (1, -1)][frame])
    radius = 36 if frame else 16
    cell.stroke(arc(132, 56, radius, 0, 1, 32), PAPER, 4)
    cell.flame(132, 56 + (2, 5, 10)[frame], (6, 14, 32)[frame])


def bounce(cell, frame):
    cell.box(74, 90 + 2 * (frame == 0), 34, 7 - 2 * (frame == 0), 5, (0.9, 0.25, 0.17))
    y = (62, 42, 26)[frame]
    cell.box(74, y - 8, 6, 6, 6, PAPER)
    cell.stroke(
        [(64, y + 20), (74, y + 10), (84, y + 20), (74, y + 10), (74, y), (62, y + 4), (74, y), (87, y - 3)], PAPER, 4
    )
    cell.stroke([(138, 96), (138, 48)], SLATE, 5)
    cell.flame(138, 36, 24 if frame == 2 else 10)


def rocket(cell, frame):
    cell.key(56, 54, frame, "R", 24, 24)
    for ray in range(10):
        x, y = cos(tau * ray / 10), sin(tau * ray / 10)
        cell.stroke([(132 + x * reach, 56 + y * reach) for reach in ((20, 34) if frame else (6, 12))], AMBER)


def sheet(path, clips, columns):
    cells = []
    for draw, frames in clips:
        for frame in range(frames):
            cells.append(Cell())
            draw(cells[-1], frame)
    rows, (width, height) = -(-len(cells) // columns), CELL
    cells += [Cell(False)] * columns

    def pixel(x, y):
        return cells[x // width + y // height * columns].pixels.get((x % width, y % height), (*AMBER, 0))

    save(path, width * columns, height * rows, pixel)


def ring():
    cell = Cell(False)
    for quarter in range(4):
        cell.stroke(arc(48, 48, 42, quarter / 4 + 0.04, quarter / 4 + 0.21), (1, 1, 1), 4)
    save(PACK / "sprites/ring.png", 96, 96, lambda x, y: cell.pixels.get((x, y), (1, 1, 1, 0)))


def clouds():
    seeded, side = random.Random(4), 256
    lattice = [[seeded.random() for _ in range(64)] for _ in range(64)]

    def noise(x, y, cells):
        x, y = x / side * cells, y / side * cells
        across, down = smooth(0, 1, x % 1), smooth(0, 1, y % 1)
        a, b, c, d = (lattice[(floor(y) + j) % cells][(floor(x) + i) % cells] for j in (0, 1) for i in (0, 1))
        return (a + (b - a) * across) * (1 - down) + (c + (d - c) * across) * down

    def pixel(x, y):
        depth = sum(noise(x, y, 4 << octave) / 1.8**octave for octave in range(5)) / 2.13
        # The moon shines through a cloud's thin edge.
        light = 1 - 0.62 * smooth(0.44, 0.68, depth)
        return light, light, light, smooth(0.36, 0.58, depth)

    save(PACK / "images/clouds.png", side, side, pixel)


if __name__ == "__main__":
    sheet(
        PACK / "sprites/lessons.png", [(move, 4), (jump, 2), (run, 2), (throw, 2), (use, 2), (scope, 3), (bounce, 3)], 4
    )
    sheet(CONTENT / "mods/rockets/sprites/rocket_lesson.png", [(rocket, 2)], 2)
    ring()
    clouds()
