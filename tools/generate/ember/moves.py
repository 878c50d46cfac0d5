"""The skeleton that all figures share, and its clips. A pose has degrees of pitch, yaw and roll for each bone."""

from math import cos, sin, tau

from shapes import Glb, save

from character import minus, quaternion

SIDES = {"left": -1, "right": 1}
HIPS = 0.62


def skeleton(shoulders=0.26):
    """Each bone's parent and its place at rest."""
    bones = {"hips": (None, (0, HIPS, 0)), "chest": ("hips", (0, 0.78, 0)), "head": ("chest", (0, 1.12, 0))}
    bones["cape"] = ("chest", (0, 1.1, 0.14))
    for side, x in SIDES.items():
        bones |= {
            f"{side}_arm": ("chest", (x * shoulders, 1.04, 0)),
            f"{side}_forearm": (f"{side}_arm", (x * (shoulders + 0.03), 0.83, 0)),
            f"{side}_hand": (f"{side}_forearm", (x * (shoulders + 0.04), 0.62, 0)),
            f"{side}_thigh": ("hips", (x * 0.11, 0.6, 0)),
            f"{side}_shin": (f"{side}_thigh", (x * 0.11, 0.33, 0)),
        }
    return bones


def nodes_of(bones):
    names, nodes = list(bones), []
    for name, (parent, place) in bones.items():
        offset = minus(place, bones[parent][1]) if parent else place
        children = [index for index, child in enumerate(names) if bones[child][0] == name]
        nodes.append({"name": name, "translation": [round(n, 4) for n in offset]} | ({"children": children} if children else {}))
    return nodes


def stand(t):
    breath = sin(tau * t)
    pose = {"chest": (1.5 * breath, 0, 0), "head": (2 - 2 * breath, 5 * cos(tau * t), 0), "cape": (-5 - 3 * breath, 0, 0)}
    for side, x in SIDES.items():
        pose |= {f"{side}_arm": (0, -x * 8, x * (9 + 2 * breath)), f"{side}_forearm": (22 + 3 * breath, 0, 0)}
        pose[f"{side}_thigh"] = (2, -x * 8, x * 4)
    return pose | {"lift": (0, 0.008 * breath - 0.008, 0)}


def run(t):
    sway = sin(tau * t)
    pose = {"hips": (-6, 8 * sway, 0), "chest": (-8, -18 * sway, 0), "head": (12, 10 * sway, 0)}
    pose |= {"cape": (-38 + 9 * sin(2 * tau * t), 0, 7 * sway), "lift": (0, 0.05 * abs(sway) - 0.03, 0)}
    for side, x in SIDES.items():
        swing, lift = x * sway, max(x * cos(tau * t + 0.6), 0)
        pose |= {f"{side}_thigh": (16 + 46 * swing, 0, 0), f"{side}_shin": (-14 - 85 * lift**2, 0, 0)}
        pose |= {f"{side}_arm": (-38 * swing - 8, 0, x * 16), f"{side}_forearm": (52 - 14 * swing, 0, 0)}
    return pose | {"right_hand": (-35, 0, 0)}


def both(**bones):
    """The same on both sides, mirrored."""
    return {f"{side}_{bone}": (p, x * y, x * r) for bone, (p, y, r) in bones.items() for side, x in SIDES.items()}


def keyed(*keys):
    """Eases from pose to pose. Each key is (the share of the clip, what differs from standing)."""
    poses = [(time, stand(0) | pose) for time, pose in keys]

    def pose_at(t):
        (start, a), (end, b) = next(pair for pair in zip(poses, poses[1:]) if t <= pair[1][0])
        share = (t - start) / (end - start)
        share = share * share * (3 - 2 * share)
        rest = (0, 0, 0)
        return {bone: [p + (q - p) * share for p, q in zip(a.get(bone, rest), b.get(bone, rest))] for bone in a | b}

    return pose_at


def level_blade(yaw):
    arm = {"right_arm": (78, yaw * 0.55, 0), "right_forearm": (6, 0, 0), "right_hand": (-82, 0, 0)}
    return arm | {"chest": (-6, yaw * 0.5, 0), "head": (4, -yaw * 0.4, 0), "left_arm": (-15, 0, -40), "cape": (-35, 0, 0)}


RAISED = both(arm=(165, 0, -8), forearm=(35, 0, 0), hand=(-40, 0, 0)) | {"chest": (16, 0, 0), "head": (-8, 0, 0)}
STRUCK = both(arm=(78, 18, 0), forearm=(8, 0, 0), hand=(-62, 0, 0)) | {"chest": (-32, 0, 0), "head": (22, 0, 0)}
THRUST = {"left_arm": (95, 25, 0), "left_forearm": (0, 0, 0), "chest": (-8, -30, 0), "head": (4, 26, 0)}
TUCKED = both(thigh=(105, 0, 6), shin=(-125, 0, 0), arm=(50, 0, 20), forearm=(80, 0, 0)) | {"chest": (-45, 0, 0), "head": (-25, 0, 0)}
LYING = both(arm=(5, 0, 62), thigh=(6, 0, 14), hand=(-100, 0, 0), forearm=(5, 0, 0)) | {"hips": (86, 0, 0), "lift": (0, -0.43, 0.2), "head": (-8, 30, 0)}
KNEELING = both(thigh=(20, 0, 8), shin=(-112, 0, 0), arm=(28, 0, 4)) | {"lift": (0, -0.25, 0), "chest": (-20, 0, 0), "head": (-12, 0, 0)}
CHEERING = both(arm=(0, 0, 150), forearm=(15, 0, 0), hand=(-70, 0, 0)) | {"head": (14, 0, 0)}


def roll(t):
    tuck = keyed((0, {}), (0.2, TUCKED), (0.75, TUCKED), (1, {}))(t)
    return tuck | {"hips": (-360 * t, 0, 0), "lift": (0, -0.16 * sin(tau / 2 * t), 0)}


def hammer(height):
    return {"right_arm": (45 + height, 10, 0), "right_forearm": (20 + height / 2, 0, 0), "right_hand": (-50, 0, 0), "chest": (height / 6 - 14, 0, 0)}


# Each clip's seconds, and its pose at a share of those.
CLIPS = {
    "stand": (2.4, stand),
    "run": (0.56, run),
    "slash": (0.4, keyed((0, level_blade(-70)), (0.14, level_blade(-105)), (0.5, level_blade(100)), (1, level_blade(85)))),
    "backslash": (0.4, keyed((0, level_blade(85)), (0.14, level_blade(110)), (0.5, level_blade(-100)), (1, level_blade(-80)))),
    "chop": (0.5, keyed((0, RAISED), (0.1, RAISED), (0.32, STRUCK), (0.75, STRUCK), (1, {}))),
    "raise": (0.3, keyed((0, {}), (1, RAISED))),
    "cast": (0.4, keyed((0, {}), (0.2, THRUST), (0.7, THRUST), (1, {}))),
    "flinch": (0.3, keyed((0, {}), (0.25, both(arm=(20, 0, 45)) | {"chest": (26, 0, 0), "head": (15, 0, 0)}), (1, {}))),
    "roll": (0.4, roll),
    "fall": (0.5, keyed((0, {}), (0.7, LYING), (1, LYING))),
    "kneel": (0.8, keyed((0, {}), (1, KNEELING))),
    "cheer": (0.7, keyed((0, CHEERING | both(arm=(0, 0, 115))), (0.45, CHEERING | {"lift": (0, 0.25, 0)}), (1, CHEERING | both(arm=(0, 0, 115))))),
    "hammer": (1.4, keyed((0, hammer(0)), (0.3, hammer(4)), (0.85, hammer(75)), (1, hammer(0)))),
}


def build():
    glb, bones, animations = Glb(), skeleton(), []
    for name, (seconds, pose_at) in CLIPS.items():
        keys = min(round(seconds * 40), 20)
        times = glb.add([[seconds * key / keys] for key in range(keys + 1)])
        poses = [pose_at(key / keys) for key in range(keys + 1)]
        curves = [(node, "rotation", [quaternion(pose.get(bone, (0, 0, 0))) for pose in poses]) for node, bone in enumerate(bones)]
        curves.append((0, "translation", [[x, HIPS + y, z] for x, y, z in (pose["lift"] for pose in poses)]))
        animations.append(
            {
                "name": name,
                "samplers": [{"input": times, "output": glb.add(values)} for _, _, values in curves],
                "channels": [{"sampler": index, "target": {"node": node, "path": path}} for index, (node, path, _) in enumerate(curves)],
            }
        )
    save(glb, "figures/moves", nodes_of(bones), [], [0], animations=animations)
