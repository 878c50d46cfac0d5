#!/usr/bin/env python3
"""Makes scripts/models/character.glb: a lamplighter, 1.8 m tall and facing -Z, that stands, walks and crouches."""

import json
import struct
from math import cos, radians, sin, sqrt, tau
from pathlib import Path

OUTPUT = Path(__file__).resolve().parents[2] / "scripts/models/character.glb"
SIDES = {"left": -1, "right": 1}
COAT, TROUSERS, LEATHER, SKIN, SCARF, BRASS, HAIR = 0x2F6F7A, 0x4A4038, 0x3A2418, 0xE3B08A, 0xD9482B, 0xE0B040, 0x1E1614

# Each bone's parent and its place at rest. None is turned at rest, so their axes are the model's.
BONES = {"hips": (None, (0, 0.92, 0)), "chest": ("hips", (0, 1.14, 0)), "head": ("chest", (0, 1.46, 0))}
for side, x in SIDES.items():
    BONES |= {
        f"{side}_arm": ("chest", (x * 0.215, 1.37, 0)),
        f"{side}_forearm": (f"{side}_arm", (x * 0.25, 1.12, 0)),
        f"{side}_hand": (f"{side}_forearm", (x * 0.26, 0.86, 0)),
        f"{side}_thigh": ("hips", (x * 0.09, 0.9, 0)),
        f"{side}_shin": (f"{side}_thigh", (x * 0.09, 0.49, 0)),
        f"{side}_foot": (f"{side}_shin", (x * 0.09, 0.08, 0)),
    }
NAMES = list(BONES)


def minus(a, b):
    return [p - q for p, q in zip(a, b)]


def cross(a, b):
    return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]


class Body:
    def __init__(self):
        self.positions, self.normals, self.colors, self.joints, self.weights, self.indices = [], [], [], [], [], []

    def tube(self, color, rings, segments=12):
        """Skins level rings, listed from the top down as (centre, half width, half depth, bones that share it)."""
        first = len(self.positions)
        for (x, y, z), width, depth, bones in rings:
            bones = bones.split()
            for step in range(segments):
                angle = tau * step / segments
                self.positions.append([x + width * sin(angle), y, z + depth * cos(angle)])
                self.normals.append([0, 0, 0])
                self.colors.append(
                    [round(((color >> shift & 255) / 255) ** 2.2 * 65535) for shift in (16, 8, 0)] + [65535]
                )
                self.joints.append(([NAMES.index(bone) for bone in bones] + [0] * 4)[:4])
                self.weights.append(([1 / len(bones)] * len(bones) + [0] * 4)[:4])
        for row in range(len(rings) - 1):
            for step in range(segments):
                a, b = (first + row * segments + index % segments for index in (step, step + 1))
                self.triangle(a, a + segments, b + segments)
                self.triangle(a, b + segments, b)
        last = len(self.positions) - segments
        for step in range(1, segments - 1):
            self.triangle(first, first + step, first + step + 1)
            self.triangle(last, last + step + 1, last + step)

    def triangle(self, *corners):
        a, b, c = (self.positions[corner] for corner in corners)
        normal = cross(minus(b, a), minus(c, a))
        self.indices += corners
        for corner in corners:
            self.normals[corner] = [n + m for n, m in zip(self.normals[corner], normal)]

    def ball(self, color, centre, radii, bone, segments=12):
        x, y, z = centre
        rows = segments // 2 + 1
        angles = [tau / 2 * (row + 0.35) / (rows - 0.3) for row in range(rows)]
        self.tube(
            color,
            [((x, y + radii[1] * cos(a), z), radii[0] * sin(a), radii[2] * sin(a), bone) for a in angles],
            segments,
        )

    def column(self, color, rings, x=0, z=0, depth=1):
        """A tube that stands upright, from (height, half width, bones)."""
        self.tube(color, [((x, y, z), width, width * depth, bones) for y, width, bones in rings])


def build():
    body = Body()
    skirt = "hips hips left_thigh right_thigh"
    coat = [(1.45, 0.08, "chest"), (1.41, 0.18, "chest"), (1.33, 0.205, "chest"), (1.16, 0.185, "chest")]
    body.column(
        COAT,
        coat + [(1.02, 0.17, "chest hips"), (0.9, 0.2, "hips"), (0.74, 0.235, skirt), (0.73, 0.22, skirt)],
        depth=0.72,
    )
    body.column(
        LEATHER,
        [(1.05, 0.175, "chest hips"), (1.04, 0.182, "chest hips"), (0.99, 0.187, "hips"), (0.98, 0.18, "hips")],
        depth=0.74,
    )
    body.ball(BRASS, (0, 1.015, -0.135), (0.035, 0.032, 0.014), "chest hips", 8)
    for height in (1.14, 1.23, 1.32):
        body.ball(BRASS, (0, height, -0.132 - (height - 1.14) * 0.08), (0.013, 0.013, 0.01), "chest", 6)
    body.column(
        SCARF, [(1.5, 0.085, "head"), (1.48, 0.112, "head chest"), (1.43, 0.125, "chest"), (1.4, 0.11, "chest")]
    )
    body.tube(
        SCARF, [((0.05, y, z), 0.042, 0.012, "chest") for y, z in [(1.45, 0.105), (1.36, 0.155), (1.16, 0.155)]], 8
    )
    body.ball(LEATHER, (-0.15, 0.92, 0.11), (0.08, 0.085, 0.055), "hips", 10)

    body.ball(SKIN, (0, 1.59, -0.005), (0.105, 0.125, 0.112), "head", 14)
    body.ball(HAIR, (0, 1.615, 0.025), (0.11, 0.105, 0.102), "head")
    body.ball(SKIN, (0, 1.575, -0.118), (0.017, 0.022, 0.02), "head", 8)
    hat = [(1.8, 0.075), (1.79, 0.098), (1.69, 0.118), (1.68, 0.125), (1.662, 0.215), (1.652, 0.215), (1.655, 0.11)]
    body.column(LEATHER, [(y, width, "head") for y, width in hat])
    body.column(BRASS, [(1.712, 0.117, "head"), (1.686, 0.124, "head")])

    for side, x in SIDES.items():
        arm, forearm, hand, thigh, shin, foot = (
            f"{side}_{part}" for part in "arm forearm hand thigh shin foot".split()
        )
        body.ball(HAIR, (x * 0.042, 1.608, -0.105), (0.012, 0.015, 0.009), "head", 6)
        sleeve = [(0.19, 1.415, 0.035, f"chest {arm}"), (0.212, 1.37, 0.066, arm), (0.24, 1.19, 0.056, arm)]
        sleeve += [(0.25, 1.12, 0.053, f"{arm} {forearm}"), (0.254, 1.05, 0.051, forearm), (0.26, 0.9, 0.054, forearm)]
        body.tube(COAT, [((x * out, y, 0), width, width, bones) for out, y, width, bones in sleeve], 10)
        body.ball(SKIN, (x * 0.26, 0.85, -0.005), (0.038, 0.062, 0.048), hand, 10)
        leg = [
            (0.92, 0.075, thigh),
            (0.58, 0.074, thigh),
            (0.49, 0.066, f"{thigh} {shin}"),
            (0.41, 0.062, shin),
            (0.3, 0.05, shin),
        ]
        body.column(TROUSERS, leg, x * 0.09)
        body.column(
            LEATHER,
            [(0.36, 0.07, shin), (0.31, 0.072, shin), (0.29, 0.06, shin), (0.08, 0.052, f"{shin} {foot}")],
            x * 0.09,
        )
        boot = [(0.12, 0.0, 0.05), (0.075, -0.04, 0.1), (0.03, -0.055, 0.125), (0.0, -0.055, 0.125)]
        body.tube(LEATHER, [((x * 0.09, y, z), 0.056, length, foot) for y, z, length in boot])
    return body


def walk(t):
    """Degrees of pitch, yaw and roll for each bone. Pitch swings a hanging limb forwards."""
    pose = {"hips": (0, 6 * sin(tau * t), 0), "chest": (-6, -12 * sin(tau * t), 0), "head": (4, 6 * sin(tau * t), 0)}
    for side, x in SIDES.items():
        swing, lift = x * sin(tau * t), x * cos(tau * t + 0.55)
        thigh, knee = 7 + 26 * swing, -8 - 58 * max(lift, 0) ** 2
        pose |= {f"{side}_thigh": (thigh, 0, 0), f"{side}_shin": (knee, 0, 0)}
        pose[f"{side}_foot"] = (-(thigh + knee) * (0.75 - 0.5 * max(lift, 0)), 0, 0)
        pose |= {f"{side}_arm": (-30 * swing - 3, 0, x * 4), f"{side}_forearm": (28 - 16 * swing, 0, 0)}
    return pose


def stand(t):
    breath = sin(tau * t)
    pose = {"chest": (1.5 * breath, 0, 0), "head": (-1.2 * breath, 4 * cos(tau * t), 0)}
    for side, x in SIDES.items():
        pose |= {f"{side}_arm": (-2, 0, x * (3 + 1.2 * breath)), f"{side}_forearm": (12 + 2 * breath, 0, 0)}
        pose |= {f"{side}_thigh": (3, 0, x * 2), f"{side}_shin": (-5, 0, 0), f"{side}_foot": (2, -x * 9, -x * 2)}
    return pose


def crouched(t, pace):
    """Bent low, with the legs swinging by `pace`, from 0 to 1."""
    breath, sway = sin(tau * t) * (1 - pace), sin(tau * t) * pace
    pose = {"hips": (-18, 5 * sway, 0), "chest": (-24 + 1.5 * breath, -9 * sway, 0), "head": (32 - breath, 4 * sway, 0)}
    for side, x in SIDES.items():
        swing, lift = x * sway, max(x * cos(tau * t + 0.3), 0) ** 2 * pace
        thigh, knee = 66 + 20 * swing + 14 * lift, -116 + 14 * swing - 22 * lift
        pose |= {f"{side}_thigh": (thigh + 18, -x * 7, 0), f"{side}_shin": (knee, 0, 0)}
        pose[f"{side}_foot"] = (-(thigh + knee) * (1 - 0.3 * lift), 0, 0)
        pose |= {f"{side}_arm": (34 - 14 * swing, 0, x * 10), f"{side}_forearm": (58 + 2 * breath, 0, 0)}
    return pose


def hips_height(pose):
    """The height that keeps the lower foot on the ground."""
    legs = [(pose[f"{side}_thigh"][0] + pose.get("hips", [0])[0], pose[f"{side}_shin"][0]) for side in SIDES]
    return 0.1 + 0.41 * max(cos(radians(thigh)) + cos(radians(thigh + knee)) for thigh, knee in legs)


def quaternion(angles):
    (sx, cx), (sy, cy), (sz, cz) = ((sin(radians(a) / 2), cos(radians(a) / 2)) for a in angles)
    return [
        cy * sx * cz + sy * cx * sz,
        sy * cx * cz - cy * sx * sz,
        cy * cx * sz - sy * sx * cz,
        cy * cx * cz + sy * sx * sz,
    ]


class Glb:
    def __init__(self):
        self.data, self.views, self.accessors = b"", [], []

    def add(self, rows, code="f", **extra):
        width = len(rows[0])
        values = [round(value, 5) for row in rows for value in row]
        packed = struct.pack(f"<{len(values)}{code}", *values)
        self.views.append({"buffer": 0, "byteOffset": len(self.data), "byteLength": len(packed)})
        self.data += packed + bytes(-len(packed) % 4)
        accessor = {"bufferView": len(self.views) - 1, "count": len(rows), **extra}
        accessor["componentType"] = {"B": 5121, "H": 5123, "f": 5126}[code]
        accessor["type"] = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}[width]
        if code == "f" and width in (1, 3):
            accessor |= {
                name: [end(values[axis::width]) for axis in range(width)] for name, end in (("min", min), ("max", max))
            }
        self.accessors.append(accessor)
        return len(self.accessors) - 1

    def clip(self, name, pose_at, keys):
        """One second long, so that a speed is cycles a second."""
        times = self.add([[key / keys] for key in range(keys + 1)])
        poses = [pose_at(key / keys) for key in range(keys + 1)]
        curves = [(bone, "rotation", [quaternion(pose[bone]) for pose in poses]) for bone in poses[0]]
        curves.append(("hips", "translation", [[0, hips_height(pose), 0] for pose in poses]))
        targets = [{"node": NAMES.index(bone), "path": path} for bone, path, _ in curves]
        return {
            "name": name,
            "samplers": [{"input": times, "output": self.add(values)} for _, _, values in curves],
            "channels": [{"sampler": index, "target": target} for index, target in enumerate(targets)],
        }

    def file(self, document):
        document |= {
            "accessors": self.accessors,
            "bufferViews": self.views,
            "buffers": [{"byteLength": len(self.data)}],
        }
        text = json.dumps(document, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        chunks = (
            struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(self.data), b"BIN") + self.data
        )
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def main():
    body, glb = build(), Glb()
    attributes = {
        "POSITION": glb.add(body.positions),
        "NORMAL": glb.add([[n / sqrt(sum(m * m for m in normal)) for n in normal] for normal in body.normals]),
        "COLOR_0": glb.add(body.colors, "H", normalized=True),
        "JOINTS_0": glb.add(body.joints, "B"),
        "WEIGHTS_0": glb.add(body.weights),
    }
    nodes = []
    for name, (parent, place) in BONES.items():
        offset = minus(place, BONES[parent][1]) if parent else place
        children = [index for index, child in enumerate(NAMES) if BONES[child][0] == name]
        nodes.append(
            {"name": name, "translation": [round(n, 5) for n in offset]} | ({"children": children} if children else {})
        )
    binds = [[1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -x, -y, -z, 1] for _, (x, y, z) in BONES.values()]
    document = {
        "asset": {"version": "2.0", "generator": "tools/generate/character.py"},
        "scene": 0,
        "scenes": [{"nodes": [0, len(nodes)]}],
        "nodes": nodes + [{"name": "body", "mesh": 0, "skin": 0}],
        "meshes": [
            {
                "primitives": [
                    {"attributes": attributes, "indices": glb.add([[i] for i in body.indices], "H"), "material": 0}
                ]
            }
        ],
        "materials": [{"pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0.75}}],
        "skins": [{"joints": list(range(len(nodes))), "inverseBindMatrices": glb.add(binds)}],
        "animations": [
            glb.clip("walk", walk, 24),
            glb.clip("stand", stand, 12),
            glb.clip("crouch", lambda t: crouched(t, 0), 6),
            glb.clip("crouch_walk", lambda t: crouched(t, 1), 16),
        ],
    }
    OUTPUT.parent.mkdir(parents=True, exist_ok=True)
    OUTPUT.write_bytes(glb.file(document))


if __name__ == "__main__":
    main()
