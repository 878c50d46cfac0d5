"""Adds to the showcase's modelling kit: more shapes, models of several parts and materials, and instanced scenery."""

import random
import sys
from collections import defaultdict
from math import cos, radians, sin, tau
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "showcase"))
import kit
from character import Glb
from files import write
from kit import CONTENT, at, circle, dim, mix, rgb

PACK = CONTENT / "ember"
QUEST_MOD = CONTENT / "ember_mods/lost_bells"
dice = random.Random()


def material(roughness, metal=0, emission=None, strength=1):
    result = {"pbrMetallicRoughness": {"metallicFactor": metal, "roughnessFactor": roughness}}
    if emission:
        result["emissiveFactor"] = [round(channel, 4) for channel in rgb(emission)]
        result["extensions"] = {"KHR_materials_emissive_strength": {"emissiveStrength": strength}}
    return result


MATERIALS = {
    "paint": material(0.9),
    "metal": material(0.38, 0.25),
    "ice": material(0.25, 0, 0x2C7CC0, 0.55),
    "warm": material(1, 0, 0xFFA040, 2.6),
    "cold": material(1, 0, 0x58D0FF, 3),
}


def varied(color, by=0.15):
    return dim(color, dice.uniform(1 - by, 1 + by))


class Mesh(kit.Mesh):
    def ball(self, centre, radii, color, under=None, sides=8, rough=0):
        """`under` is the colour at the bottom, and `rough` the share by which corners stray."""
        radii = radii if isinstance(radii, tuple) else (radii,) * 3
        rows, rings, colors = max(sides // 2 + 1, 4), [], []
        for row in range(rows):
            angle = tau / 2 * (row + 0.4) / (rows - 0.2)
            ring = circle(sin(angle), -cos(angle), sides, 0.5 + (row * 0.5 if rough else 0))
            ring = [dim(point, dice.uniform(1 - rough, 1 + rough)) for point in ring]
            rings.append([tuple(c + p * r for c, p, r in zip(centre, point, radii)) for point in ring])
            colors.append(mix(under or color, color, row / (rows - 1)))
        self.loft(rings, colors)

    def block(self, xs, ys, zs, color, bevel=0.05):
        """A box with a bevelled top and no bottom."""

        def ring(y, inset):
            west, east, north, south = xs[0] + inset, xs[1] - inset, zs[0] + inset, zs[1] - inset
            return [(west, y, south), (east, y, south), (east, y, north), (west, y, north)]

        rings = [ring(ys[0], 0), ring(ys[1] - bevel, 0), ring(ys[1], bevel)]
        self.loft(rings[ys[1] - bevel <= ys[0] :], [dim(color, 0.7), color, color][ys[1] - bevel <= ys[0] :], caps=False)
        self.face(rings[-1], color)

    def crystal(self, x, y, z, height, lean=0, yaw=0, color=None):
        color = color or rgb(0xA8DCF8)
        with at(x, y, z, yaw, lean, height):
            self.lathe([(0.11, -0.1), (0.17, 0.7), (0, 1)], [dim(color, 0.25), color, mix(color, (1, 1, 1), 0.7)], 5, False)

    def crystals(self, count, height, spread):
        self.crystal(0, 0, 0, height, dice.uniform(-8, 8))
        for step in range(count):
            with at(yaw=360 * step / count + dice.uniform(-20, 20)):
                self.crystal(spread * dice.uniform(0.5, 1), 0, 0, height * dice.uniform(0.35, 0.7), -dice.uniform(12, 35))


class Model:
    """`model.paint` and the like are the meshes of its main part, and `model.part(name, material)` those of others."""

    def __init__(self, seed):
        dice.seed(seed)
        self.meshes = defaultdict(Mesh)

    def part(self, name, kind="paint"):
        return self.meshes[name, kind]

    def __getattr__(self, kind):
        return self.part("main", kind)

    def primitives(self, glb, name):
        return [primitive(glb, [mesh], kind) for (part, kind), mesh in self.meshes.items() if part == name]

    def save(self, name, pack=PACK):
        glb, parts = Glb(), list(dict.fromkeys(part for part, _ in self.meshes))
        nodes = [{"name": part, "mesh": index} for index, part in enumerate(parts)]
        save(glb, name, nodes, [{"primitives": self.primitives(glb, part)} for part in parts], pack=pack)


def primitive(glb, meshes, kind):
    corners, indices = [], []
    for mesh in meshes:
        indices += [[index + len(corners)] for index in mesh.indices]
        corners += mesh.corners
    colors = [[round(min(channel, 1) * 65535) for channel in (*color, 1)] for _, color in corners]
    attributes = {"POSITION": glb.add([point for point, _ in corners]), "COLOR_0": glb.add(colors, "H", normalized=True)}
    return {"attributes": attributes, "indices": glb.add(indices, "H"), "material": kind}


def save(glb, name, nodes, meshes, roots=None, pack=PACK, **rest):
    primitives = [it for mesh in meshes for it in mesh["primitives"]]
    kinds = sorted({it["material"] for it in primitives})
    for it in primitives:
        it["material"] = kinds.index(it["material"])
    materials = [{"name": kind, **MATERIALS[kind]} for kind in kinds]
    extensions = sorted({key for it in materials + nodes for key in it.get("extensions", ())})
    document = {
        "asset": {"version": "2.0", "generator": "tools/generate/ember"},
        "scene": 0,
        "scenes": [{"nodes": roots or list(range(len(nodes)))}],
        "nodes": nodes,
        "meshes": meshes,
        "materials": materials,
        "extensionsUsed": extensions,
        **rest,
    }
    write(pack / "models" / f"{name}.glb", glb.file({key: value for key, value in document.items() if value != []}))


class Scenery:
    """Many copies of a few models, saved as one."""

    def __init__(self):
        self.copies = defaultdict(list)

    def put(self, model, x, y, z, yaw=0, scale=1):
        turn = radians(yaw) / 2
        self.copies[model].append(((x, y, z), (0, sin(turn), 0, cos(turn)), (scale,) * 3))

    def save(self, name):
        glb, nodes, meshes = Glb(), [], []
        for model, copies in self.copies.items():
            columns = dict(zip(("TRANSLATION", "ROTATION", "SCALE"), map(glb.add, zip(*copies))))
            nodes.append({"mesh": len(meshes), "extensions": {"EXT_mesh_gpu_instancing": {"attributes": columns}}})
            meshes.append({"primitives": model.primitives(glb, "main")})
        save(glb, name, nodes, meshes)


def write_solids(name, about, boxes):
    """A prefab of one fixed body. Each box is (position, size, yaw)."""

    def numbers(values):
        return "[" + ", ".join(f"{round(value, 2) + 0:g}" for value in values) + "]"

    lines = [f"# {about} Written by tools/generate/ember.", "", "[body]", 'kind = "fixed"', "parts = ["]
    for position, size, yaw in boxes:
        turn = f", rotation = {numbers((0, yaw, 0))}" if yaw else ""
        lines.append(f"    {{ position = {numbers(position)}, size = {numbers(size)}{turn} }},")
    write(PACK / "prefabs" / f"{name}.toml", "\n".join([*lines, "]", ""]).encode())
