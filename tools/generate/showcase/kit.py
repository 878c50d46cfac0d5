"""A small modelling kit: flat-shaded shapes with a colour at each corner, written as GLB."""

import sys
from contextlib import contextmanager
from math import cos, dist, radians, sin, tau
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))
from character import Glb, cross, minus
from files import ROOT, write

CONTENT = ROOT / "content"
PACK = CONTENT / "showcase"
WHITE = (1, 1, 1)

# The places that shapes are being built in, outermost first.
frames = []


@contextmanager
def at(x=0, y=0, z=0, yaw=0, roll=0, scale=1):
    """Builds what is inside it in a frame that is scaled, rolled about Z, turned about Y and then moved."""
    frames.append((x, y, z, radians(yaw), radians(roll), scale))
    yield
    frames.pop()


def placed(point):
    x, y, z = point
    for left, up, back, yaw, roll, scale in reversed(frames):
        x, y, z = (x * cos(roll) - y * sin(roll)) * scale, (x * sin(roll) + y * cos(roll)) * scale, z * scale
        x, y, z = left + x * cos(yaw) + z * sin(yaw), up + y, back + z * cos(yaw) - x * sin(yaw)
    return x, y, z


def rgb(code):
    """The linear colour of 0xRRGGBB."""
    return tuple(((code >> shift & 255) / 255) ** 2.2 for shift in (16, 8, 0))


def dim(color, share):
    return tuple(channel * share for channel in color)


def mix(a, b, share):
    return tuple(p + (q - p) * share for p, q in zip(a, b))


def unit(vector):
    return dim(vector, 1 / dist(vector, (0, 0, 0)))


def circle(radius, y, sides, turn=0):
    """Level, and anticlockwise from above."""
    angles = (tau * (step + turn) / sides for step in range(sides))
    return [(radius * sin(angle), y, radius * cos(angle)) for angle in angles]


class Mesh:
    def __init__(self):
        self.corners, self.indices = {}, []

    def face(self, points, colors=WHITE):
        """A convex polygon, anticlockwise from outside, in one colour or a list of one for each corner."""
        colors = colors if isinstance(colors, list) else [colors] * len(points)
        keys = [(tuple(round(n, 4) for n in placed(point)), color) for point, color in zip(points, colors)]
        ring = list(dict.fromkeys(self.corners.setdefault(key, len(self.corners)) for key in keys))
        for step in range(1, len(ring) - 1):
            self.indices += [ring[0], ring[step], ring[step + 1]]

    def sheet(self, points, colors=WHITE):
        """A face that shows from both sides."""
        self.face(points, colors)
        self.face(points[::-1], colors[::-1] if isinstance(colors, list) else colors)

    def panel(self, x, y, z, width, height, color, top=None):
        """A rectangle that faces +Z, with the middle of its foot at the point."""
        left, right, top = x - width / 2, x + width / 2, top or color
        self.face(
            [(left, y, z), (right, y, z), (right, y + height, z), (left, y + height, z)], [color, color, top, top]
        )

    def loft(self, rings, colors=WHITE, caps=True):
        """Skins rings of as many points each, in one colour or a list of one for each ring."""
        colors = colors if isinstance(colors, list) else [colors] * len(rings)
        for low, high, below, above in zip(rings, rings[1:], colors, colors[1:]):
            for step in range(len(low)):
                self.face([low[step - 1], low[step], high[step], high[step - 1]], [below, below, above, above])
        if caps:
            self.face(rings[0][::-1], colors[0])
            self.face(rings[-1], colors[-1])

    def box(self, xs, ys, zs, color=WHITE, foot=None):
        """Between two values on each axis. `foot` is the colour at the bottom."""
        (west, east), (north, south) = sorted(xs), sorted(zs)
        rings = [[(west, y, south), (east, y, south), (east, y, north), (west, y, north)] for y in sorted(ys)]
        self.loft(rings, [foot or color, color])

    def lathe(self, profile, colors=WHITE, sides=8, caps=True):
        """Turns (radius, height) pairs, from the bottom up, about Y."""
        self.loft([circle(radius, y, sides, 0.5) for radius, y in profile], colors, caps)

    def beam(self, start, end, width, color=WHITE, sides=4, tip=None):
        along = unit(minus(end, start))
        across = unit(cross(along, (0, 1, 0) if abs(along[1]) < 0.95 else (1, 0, 0)))
        up = cross(along, across)

        def ring(centre, size):
            corners = circle(size / 2 / cos(tau / 2 / sides), 0, sides, 0.5)
            return [tuple(c + a * z + u * x for c, a, u in zip(centre, across, up)) for x, _, z in corners]

        self.loft([ring(start, width), ring(end, width if tip is None else tip)], color)

    def line(self, points, width, color=WHITE, sides=4):
        for start, end in zip(points, points[1:]):
            self.beam(start, end, width, color, sides)

    def save(self, name, pack=PACK, roughness=0.6, **extras):
        """Each of `extras` is a glTF attribute, as a function of a corner's place. With no NORMAL it is shaded flat."""
        glb = Glb()
        colors = [[round(min(channel, 1) * 65535) for channel in (*color, 1)] for _, color in self.corners]
        attributes = {
            "POSITION": glb.add([point for point, _ in self.corners]),
            "COLOR_0": glb.add(colors, "H", normalized=True),
        }
        for attribute, value_at in extras.items():
            attributes[attribute] = glb.add([value_at(*point) for point, _ in self.corners])
        primitive = {"attributes": attributes, "indices": glb.add([[i] for i in self.indices], "H"), "material": 0}
        document = {
            "asset": {"version": "2.0", "generator": "tools/generate/showcase"},
            "scene": 0,
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [primitive]}],
            "materials": [{"pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": roughness}}],
        }
        write(pack / "models" / f"{name}.glb", glb.file(document))
