"""The heroes, the villagers and the enemies. Each piece of a figure follows one bone. They face -Z."""

from collections import defaultdict

from moves import SIDES, nodes_of, skeleton
from shapes import PACK, QUEST_MOD, Glb, Mesh, at, dice, dim, primitive, rgb, save

LEATHER, DARK, GOLD, STEEL, WOOD = rgb(0x6A4228), rgb(0x241C20), rgb(0xF0BC48), rgb(0xDCE4EE), rgb(0x7A5434)
SKIN, TAN, SNOW, WHITE = rgb(0xF2BE96), rgb(0xB87850), rgb(0xEEF4FA), (1, 1, 1)


class Figure:
    def __init__(self, seed, shoulders=0.26):
        dice.seed(seed)
        self.bones, self.meshes, self.hand = skeleton(shoulders), defaultdict(Mesh), shoulders + 0.04

    def on(self, bone, kind="paint", part="body"):
        return self.meshes[part, kind, bone]

    def limbs(self, sleeve, hand, leg, boot, girth=1):
        for side, x in SIDES.items():
            arm, forearm, palm = (self.bones[f"{side}_{bone}"][1] for bone in ("arm", "forearm", "hand"))
            self.on(f"{side}_arm").ball(arm, 0.095 * girth, sleeve, sides=6)
            self.on(f"{side}_arm").beam(arm, forearm, 0.14 * girth, sleeve, 6, 0.12 * girth)
            self.on(f"{side}_forearm").beam(forearm, palm, 0.115 * girth, sleeve, 6, 0.14 * girth)
            self.on(f"{side}_hand").ball((palm[0], 0.58, 0), 0.075 * girth, hand, sides=6)
            if leg:
                self.on(f"{side}_thigh").beam((x * 0.11, 0.62, 0), (x * 0.11, 0.3, 0), 0.18, leg, 6, 0.14)
                with at(x * 0.11):
                    self.on(f"{side}_shin").lathe([(0.075, 0.04), (0.08, 0.24), (0.105, 0.26), (0.1, 0.35)], boot, 6)
                    self.on(f"{side}_shin").ball((0, 0.06, -0.05), (0.09, 0.075, 0.15), boot, sides=6)

    def torso(self, color, hem=0.44, girth=1, part="body"):
        skirt = [(0.27 * girth + (0.44 - hem) * 0.25, hem), (0.2 * girth, 0.74)]
        self.on("hips", part=part).lathe(skirt, [dim(color, 0.6), color])
        chest = [(0.19 * girth, 0.72), (0.225 * girth, 0.98), (0.19 * girth, 1.09), (0.08, 1.15)]
        self.on("chest", part=part).lathe(chest, [dim(color, 0.75), color, color, color])
        self.on("hips").lathe([(0.215 * girth, 0.68), (0.212 * girth, 0.77)], LEATHER)
        self.on("hips", "metal").box((-0.045, 0.045), (0.675, 0.775), (-0.215 * girth, -0.15), GOLD)

    def face(self, skin, hair=None):
        head = self.on("head")
        head.ball((0, 1.34, 0), (0.235, 0.225, 0.225), skin, sides=10)
        head.ball((0, 1.3, -0.225), 0.035, dim(skin, 0.85), sides=5)
        for x in (-1, 1):
            head.ball((x * 0.09, 1.355, -0.2), (0.028, 0.045, 0.022), DARK, sides=6)
        if hair:
            head.ball((0, 1.42, 0.05), (0.255, 0.2, 0.235), hair, dim(hair, 0.6), 9, 0.06)

    def cape(self, color, hem=0.36, width=0.36, part="body"):
        across = (-1, -0.5, 0, 0.5, 1)
        top = [(x * 0.2, 1.12, 0.2 - 0.1 * x * x) for x in across]
        foot = [(x * width, hem + 0.06 * abs(x), 0.36 - 0.13 * x * x + 0.05 * (step % 2)) for step, x in enumerate(across)]
        for step in range(4):
            corners = [foot[step], foot[step + 1], top[step + 1], top[step]]
            self.on("cape", part=part).sheet(corners, [dim(color, 0.6)] * 2 + [color] * 2)

    def staff(self, kind, color=WOOD):
        self.on("right_hand").beam((self.hand, 0.1, 0.15), (self.hand, 1.45, -0.42), 0.05, color, 5)
        self.on("right_hand", kind).ball((self.hand, 1.52, -0.45), (0.085, 0.13, 0.085), DARK, sides=5)

    def glare(self, y, z, apart=0.09, size=0.045):
        for x in (-1, 1):
            self.on("head", "cold").ball((x * apart, y, z), (size * 1.2, size, size * 0.7), DARK, sides=5)

    def save(self, name, pack=PACK):
        glb, names, nodes, meshes = Glb(), list(self.bones), nodes_of(self.bones), []
        for part in dict.fromkeys(part for part, _, _ in self.meshes):
            primitives = []
            for kind in dict.fromkeys(kind for its_part, kind, _ in self.meshes if its_part == part):
                pieces = {key[2]: mesh for key, mesh in self.meshes.items() if key[:2] == (part, kind)}
                joints = [[names.index(bone), 0, 0, 0] for bone, mesh in pieces.items() for _ in mesh.corners]
                primitives.append(primitive(glb, pieces.values(), kind))
                weights = glb.add([[255, 0, 0, 0]] * len(joints), "B", normalized=True)
                primitives[-1]["attributes"] |= {"JOINTS_0": glb.add(joints, "B"), "WEIGHTS_0": weights}
            nodes.append({"name": part, "mesh": len(meshes), "skin": 0})
            meshes.append({"primitives": primitives})
        binds = [[1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -x, -y, -z, 1] for _, (x, y, z) in self.bones.values()]
        skins = [{"joints": list(range(len(names))), "inverseBindMatrices": glb.add(binds)}]
        save(glb, f"figures/{name}", nodes, meshes, [0, *range(len(names), len(nodes))], pack, skins=skins)


def blade(mesh, x, length, width, color):
    """Points forwards from the hand."""
    profile = [(-0.13, 1), (-length * 0.82, 1.1), (-length, 0)]
    rings = [[(x - width * w, 0.58, z), (x, 0.58 + 0.03 * w, z), (x + width * w, 0.58, z), (x, 0.58 - 0.03 * w, z)] for z, w in profile]
    mesh.loft(rings, color)


def hero():
    """The part "cloak" is white, for each player's colour."""
    it = Figure(1)
    it.limbs(rgb(0xE8DCC0), LEATHER, rgb(0x4A4458), LEATHER)
    it.torso(dim(WHITE, 0.55), part="cloak")
    it.face(SKIN)
    it.on("head").ball((0, 1.49, -0.11), (0.19, 0.085, 0.13), rgb(0x7A4420), sides=7, rough=0.1)
    hood = it.on("head", part="cloak")
    hood.ball((0, 1.38, 0.085), (0.285, 0.28, 0.26), WHITE, dim(WHITE, 0.6), 10)
    hood.beam((0, 1.5, 0.2), (0, 1.42, 0.56), 0.26, WHITE, 6, 0.02)
    it.on("chest").lathe([(0.27, 1.03), (0.28, 1.1), (0.17, 1.19)], [dim(SNOW, 0.6), SNOW, SNOW], 9)
    it.cape(WHITE, part="cloak")
    it.on("right_hand", "metal").box((it.hand - 0.14, it.hand + 0.14), (0.555, 0.605), (-0.14, -0.09), GOLD)
    it.on("right_hand", "metal").ball((it.hand, 0.58, 0.11), 0.04, GOLD, sides=5)
    blade(it.on("right_hand", "metal", "blade"), it.hand, 0.92, 0.06, STEEL)
    with at(-it.hand, 0.3, 0):
        it.on("left_hand", "warm").lathe([(0.06, 0.03), (0.075, 0.16)], DARK, 6)
        it.on("left_hand", "metal").lathe([(0.095, 0.16), (0.015, 0.25)], GOLD, 6)
        it.on("left_hand", "metal").lathe([(0.08, 0), (0.075, 0.035)], GOLD, 6)
    it.save("hero")


def elder():
    it, robe = Figure(2), rgb(0x7A4A8C)
    it.limbs(robe, SKIN, None, None)
    it.torso(robe, 0.02)
    it.face(SKIN, SNOW)
    it.on("head").ball((0, 1.66, 0.1), 0.12, SNOW)
    it.on("chest").lathe([(0.33, 0.9), (0.28, 1.08), (0.12, 1.18)], [GOLD, rgb(0xC8603C), rgb(0xC8603C)], 9)
    it.staff("warm")
    it.save("elder")


def smith():
    it, hair = Figure(3, 0.33), rgb(0xB8481C)
    it.limbs(TAN, LEATHER, rgb(0x3C3840), DARK, 1.3)
    it.torso(rgb(0x50687C), girth=1.3)
    it.face(TAN)
    it.on("head").ball((0, 1.17, -0.15), (0.2, 0.17, 0.14), hair, sides=7, rough=0.1)
    it.on("head").ball((0, 1.55, 0.02), (0.07, 0.08, 0.2), hair, sides=6)
    it.on("chest").box((-0.17, 0.17), (0.36, 1.02), (-0.33, -0.25), LEATHER)
    it.on("right_hand").beam((it.hand, 0.58, 0.08), (it.hand, 0.58, -0.45), 0.05, WOOD)
    it.on("right_hand", "metal").box((it.hand - 0.07, it.hand + 0.07), (0.45, 0.7), (-0.55, -0.4), rgb(0x707880))
    it.save("smith")


def herbalist():
    it, dress, straw = Figure(4), rgb(0x4C9060), rgb(0xE0BC68)
    it.limbs(rgb(0xF0E4C8), TAN, None, None)
    it.torso(dress, 0.04)
    it.face(TAN, rgb(0x30201C))
    it.on("head").lathe([(0.42, 1.51), (0.22, 1.57), (0.17, 1.72), (0, 1.76)], [dim(straw, 0.8), straw, straw, straw], 10)
    it.on("head").ball((0.17, 1.63, -0.14), 0.07, rgb(0xF06080), sides=5)
    it.save("herbalist")


def child():
    it, coat = Figure(5), rgb(0xE8B030)
    it.limbs(coat, SKIN, rgb(0x485878), LEATHER)
    it.torso(coat)
    it.face(SKIN, rgb(0x8A5428))
    it.on("head").lathe([(0.25, 1.48), (0.22, 1.6), (0.04, 1.76)], [SNOW, rgb(0xC83838), rgb(0xC83838)], 9)
    it.on("head").ball((0, 1.8, 0), 0.08, SNOW, sides=6)
    it.save("child")


def shepherd():
    it, wool = Figure(6), rgb(0xE8E0CC)
    it.limbs(rgb(0x3C7890), SKIN, rgb(0x584838), LEATHER)
    it.torso(rgb(0x3C7890))
    it.face(SKIN, rgb(0xE0B050))
    it.on("chest").ball((0, 0.98, 0.03), (0.32, 0.2, 0.27), wool, sides=9, rough=0.1)
    x = it.hand
    it.on("right_hand").line([(x, 0.1, 0.15), (x, 1.55, -0.45), (x, 1.68, -0.58), (x, 1.6, -0.72), (x, 1.45, -0.68)], 0.05, WOOD)
    it.save("shepherd", QUEST_MOD)


def warden():
    it, pale = Figure(7), rgb(0xA8F0D8)
    it.limbs(pale, pale, None, None)
    it.torso(pale, 0.2)
    it.face(pale)
    it.on("head").lathe([(0.27, 1.43), (0.22, 1.58), (0, 1.78)], dim(pale, 0.6))
    it.on("head").beam((0, 1.24, -0.17), (0, 0.85, -0.3), 0.26, WHITE, 6, 0.02)
    it.cape(dim(pale, 0.6), 0.2)
    it.staff("cold", pale)
    it.save("warden")


def rimeling():
    it, fur, hide = Figure(8, 0.3), rgb(0xC8DCF0), rgb(0x3C5494)
    it.limbs(hide, hide, hide, dim(hide, 0.6), 1.1)
    it.on("chest").ball((0, 0.84, 0.03), (0.33, 0.36, 0.3), fur, dim(hide, 0.9), 9, 0.12)
    it.on("head").ball((0, 1.3, -0.06), (0.34, 0.27, 0.29), hide, dim(hide, 0.5), 9)
    it.on("head").box((-0.15, 0.15), (1.16, 1.21), (-0.335, -0.2), DARK)
    it.glare(1.35, -0.315, 0.13, 0.06)
    for side, x in SIDES.items():
        it.on("head").beam((x * 0.28, 1.32, 0), (x * 0.66, 1.48, 0.1), 0.2, hide, 4, 0.01)
        it.on("head", "ice").crystal(x * 0.15, 1.48, -0.04, 0.42, -x * 18)
        it.on("head").beam((x * 0.09, 1.16, -0.34), (x * 0.1, 1.26, -0.36), 0.05, WHITE, 4, 0.005)
        for claw in (-0.06, 0, 0.06):
            it.on(f"{side}_hand", "ice").beam((x * it.hand + claw, 0.56, 0), (x * it.hand + claw * 2, 0.3, -0.14), 0.06, SNOW, 4, 0.005)
    it.save("rimeling")


def caller():
    it, robe = Figure(9), rgb(0x6848B0)
    it.limbs(robe, rgb(0xB8D0E8), None, None, 1.1)
    it.torso(robe, 0.06)
    it.on("head").ball((0, 1.31, -0.06), 0.2, dim(DARK, 0.3))
    it.on("head").ball((0, 1.35, 0.06), (0.27, 0.28, 0.25), robe, dim(robe, 0.5), 9)
    it.on("head").beam((0, 1.48, 0.05), (0, 2.05, 0.25), 0.38, robe, 7, 0.01)
    it.glare(1.33, -0.24, 0.075, 0.04)
    for x in (-1, 1):
        it.on("chest", "ice").crystal(x * 0.22, 1.08, 0.03, 0.38, -x * 42)
    it.cape(rgb(0xB8C8F0), 0.12)
    it.staff("cold", rgb(0x98B0D0))
    it.save("caller")


def brute():
    it, stone = Figure(10, 0.5), rgb(0x8490A8)

    def rock(bone, centre, radii):
        it.on(bone).ball(centre, radii, stone, dim(stone, 0.35), 7, 0.12)

    rock("hips", (0, 0.62, 0), (0.28, 0.2, 0.24))
    rock("chest", (0, 0.98, 0.03), (0.45, 0.34, 0.35))
    rock("head", (0, 1.3, -0.2), (0.19, 0.17, 0.19))
    it.glare(1.32, -0.37, 0.075, 0.035)
    it.on("chest", "cold").ball((0, 0.95, -0.3), (0.08, 0.12, 0.06), DARK, sides=4)
    with at(0, 1.2, 0.16):
        it.on("chest", "ice").crystals(5, 0.6, 0.25)
    for side, x in SIDES.items():
        rock(f"{side}_arm", (x * 0.52, 1.06, 0), (0.22, 0.22, 0.22))
        it.on(f"{side}_arm").ball((x * 0.52, 1.2, 0), (0.19, 0.1, 0.19), SNOW, sides=7, rough=0.1)
        rock(f"{side}_forearm", (x * 0.55, 0.76, 0), (0.14, 0.2, 0.14))
        rock(f"{side}_hand", (x * 0.56, 0.48, 0), (0.21, 0.22, 0.22))
        rock(f"{side}_thigh", (x * 0.18, 0.44, 0), (0.14, 0.19, 0.15))
        rock(f"{side}_shin", (x * 0.2, 0.15, -0.02), (0.17, 0.19, 0.2))
    it.save("brute")


def king():
    it, armour, robe = Figure(11, 0.33), rgb(0x58709C), rgb(0x2C3478)
    it.limbs(armour, rgb(0xA8C8E8), dim(armour, 0.5), armour, 1.15)
    it.torso(robe, 0.3, 1.15)
    it.on("head").ball((0, 1.3, -0.02), (0.17, 0.19, 0.18), rgb(0x88B0D8), sides=9)
    it.glare(1.335, -0.175, 0.07, 0.03)
    for x in (-0.1, -0.05, 0, 0.05, 0.1):
        it.on("head").beam((x, 1.24, -0.16), (x * 1.2, 0.82 + abs(x) * 2, -0.3), 0.1, SNOW, 4, 0.005)
    it.on("head", "metal").lathe([(0.18, 1.39), (0.195, 1.47)], GOLD, 9)
    for step in range(7):
        with at(yaw=90 + 360 * step / 7):
            it.on("head", "ice").crystal(0.15, 1.45, 0, 0.42 if step == 0 else 0.28, -12)
    it.on("chest").ball((0, 1.09, 0.07), (0.42, 0.14, 0.27), SNOW, dim(SNOW, 0.5), 10, 0.1)
    for side, x in SIDES.items():
        it.on(f"{side}_arm", "metal").ball((x * 0.37, 1.07, 0), (0.17, 0.12, 0.16), armour)
        it.on(f"{side}_arm", "ice").crystal(x * 0.4, 1.12, 0, 0.36, -x * 32)
    it.on("chest", "warm", "ember").ball((0, 0.86, -0.26), (0.06, 0.08, 0.05), DARK, sides=5)
    it.cape(robe, 0.06, 0.52)
    it.on("right_hand", "metal").box((it.hand - 0.18, it.hand + 0.18), (0.55, 0.61), (-0.15, -0.09), GOLD)
    blade(it.on("right_hand", "ice"), it.hand, 1.2, 0.1, rgb(0xC0E8FF))
    it.save("king")


def build():
    for make in (hero, elder, smith, herbalist, child, shepherd, warden, rimeling, caller, brute, king):
        make()
