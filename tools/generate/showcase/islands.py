"""What lies beyond the town gate: the meadow, the ice house, the lookout and the lighthouse."""

from math import cos, hypot, radians, sin, tau

from kit import at, circle, dim, rgb
from layers import IRON, OAK, SEA_LEVEL, SEEDED, STONE, barrel, boulder, crate, footbridge, wall
from layers import cobbles, masonry, planks, plaster, rock, solid, trim, turf, windows
from town import roof, window

from effects import smooth

# These places are also in the pack's prefabs.
UPLAND = 3
BRAZIERS = [(-13, -70), (13, -77), (-8, -90)]
BEACONS = [(36, -56, 5), (62, -70, 8), (92, -84, 4)]
LIGHTHOUSE, CLIMB = (39, UPLAND, -113), 18
# Degrees round the tower at which steps are missing.
GAPS = (150, 310, 440)


def path_x(z):
    along = (z + 56) / 44
    return 6.5 * sin(tau * along) * sin(tau / 2 * along)


def height(x, z):
    away_from_bridges = smooth(5, 14, min(hypot(x, z + 56), hypot(x, z + 100)))
    swell = 0.55 * sin(x * 0.21 + 1) * cos(z * 0.19) + 0.25 * sin(x * 0.4 + z * 0.3) + 0.7
    return UPLAND * smooth(-60, -96, z) + swell * away_from_bridges - 0.04


def pine(x, z, tall):
    green = dim(rgb(0x2C5A48), SEEDED.uniform(0.6, 1.1))
    with at(x, height(x, z) - 0.2, z, SEEDED.uniform(0, 90), SEEDED.uniform(-4, 4), tall / 7):
        trim.lathe([(0.26, 0), (0.16, 2.4)], OAK, 5, caps=False)
        solid.lathe([(0.26, 0), (0.26, 3)], sides=4, caps=False)
        for tier in range(5):
            low, reach = 2 + tier * 0.95, 1.9 - tier * 0.32
            skirt = [(px, py + step % 2 * 0.3, pz) for step, (px, py, pz) in enumerate(circle(reach, low, 10, tier))]
            tip = circle(0, low + 1.9, 10)
            trim.loft([circle(0, low + 0.5, 10), skirt, tip], [green, green, dim(green, 0.4)], caps=False)


def meadow():
    def ring(share):
        flat = ((x * 25, z * 22 - 78) for x, _, z in circle(share, 0, 36))
        return [(x, height(x, z), z) for x, z in flat]

    rings = [ring(1 - step / 11) for step in range(12)]
    turf.loft(rings, caps=False)

    def cliff(out, down):
        ends = ((point, out + SEEDED.uniform(0, 0.035)) for point in rings[0])
        return [(x * far, y + (SEA_LEVEL - 1 - y) * down, (z + 78) * far - 78) for (x, y, z), far in ends]

    rock.loft([cliff(1.05, 1), cliff(1.01, 0.5), rings[0]], [(0.2,) * 3, (0.6,) * 3, (0.9,) * 3], caps=False)
    for x, _, z in rings[0][2:17:2] + rings[0][20:35:2]:
        boulder(x * 1.08, SEA_LEVEL - 1, (z + 78) * 1.08 - 78, SEEDED.uniform(1.4, 2.6), SEEDED.uniform(2, 3.6))

    for step in range(50):
        z = -58.4 - step * 0.8
        x = path_x(z) + (step % 2 - 0.5) * 0.7
        corners = [(x + dx, z + dz) for dx, _, dz in circle(SEEDED.uniform(0.42, 0.56), 0, 6, SEEDED.random())]
        slab = [[(px, height(px, pz) + up, pz) for px, pz in corners] for up in (-0.1, 0.07)]
        trim.loft(slab, [dim(STONE, 0.1), dim(STONE, SEEDED.uniform(0.3, 0.5))])

    for x, z in BRAZIERS:
        for step in range(3):
            angle = radians((step - 1) * 55 + (100 if x > 0 else 255))
            px, pz, tall = x + 2.8 * sin(angle), z + 2.8 * cos(angle), SEEDED.uniform(2.6, 3.8)
            boulder(px, height(px, pz) - 0.4, pz, 0.7, tall, 0.55, 5)
            with at(px, height(px, pz) - 0.4, pz):
                solid.lathe([(0.6, 0), (0.5, tall)], sides=5)
    for x, z, tall in ((-9, -60, 7), (-19, -67, 9), (-22, -76, 11), (-20, -83, 8), (-17, -91, 11), (-11, -96, 8)):
        pine(x, z, tall)
    for x, z, tall in ((9, -61, 6), (20, -69, 7), (8, -97, 7), (-14, -63, 10)):
        pine(x, z, tall)
    footbridge(UPLAND, (-104, -98))


def ice_house():
    """About the middle of its floor, which is 16 by 18 m and is the prefab's."""
    frost, tall = rgb(0xB8CCDC), 6
    wall((-8.6, 8.6), (-6, -0.2), (-9.6, 9.6))
    wall((-8.6, -8), (-0.2, tall), (-9.6, 9.6), frost)
    wall((-8, 8), (-0.2, tall), (-9.6, -9), frost)
    for side in (-1, 1):
        wall((side * 1.8, side * 8), (-0.2, tall), (9, 9.6), frost)
        wall((8, 8.6), (-0.2, tall), (side * 1.8, side * 9.6), frost)
        trim.box((side * 1.7, side * 2.1), (0, 3.6), (8.9, 9.75), OAK)
        trim.box((7.9, 8.7), (0, 3.6), (side * 1.7, side * 2.1), OAK)
        window(side * 5.2, 2.2, 9.6, 1.1, 1.6, chance=0)
    wall((-1.8, 1.8), (3.6, tall), (9, 9.6), frost)
    wall((8, 8.6), (3.6, tall), (-1.8, 1.8), frost)
    trim.box((-2.3, 2.3), (3.5, 3.9), (8.85, 9.8), OAK)
    trim.box((7.85, 8.75), (3.5, 3.9), (-2.3, 2.3), OAK)
    for zs in ((-9.6, -9), (9, 9.6)):
        planks.loft([[(-8.6, tall, z), (8.6, tall, z), (0, tall + 5, z)] for z in zs], rgb(0xA8B8C8))
    roof(8.6, tall, 5, (-10.2, 10.3), rgb(0xB0C0D0))
    solid.box((-8.6, 8.6), (tall, tall + 0.3), (-9.6, 9.6))

    for z in (-6.5, -2.6, 2.6, 6.5):
        trim.box((-8, 8), (5.3, 5.65), (z - 0.15, z + 0.15), OAK)
        for side in (-1, 1):
            trim.box((side * 7.7, side * 8), (0, 5.3), (z - 0.15, z + 0.15), OAK)
            trim.beam((side * 7.8, 3.9, z), (side * 6.3, 5.4, z), 0.2, OAK)
        for _ in range(22):
            with at(SEEDED.uniform(-7, 7), 5.3, z):
                icicle = [(0, -SEEDED.uniform(0.2, 1.1)), (SEEDED.uniform(0.04, 0.09), 0)]
                windows.lathe(icicle, [rgb(0x90C8E0), rgb(0x284860)], 4, caps=False)
    for xs, zs in (((-8, 8), (6.8, 9)), ((6.4, 8.6), (-2.2, 2.2))):
        planks.box(xs, (-0.2, 0.05), zs, rgb(0xD0B898))
        solid.box(xs, (-0.2, 0.05), zs)
    for x, z in ((-7.2, 8.2), (-6.3, 8.4), (7.2, 8.2)):
        barrel(x, 0.05, z)
    crate(6, 0.05, 8.2, 1, 12)


def lookout():
    cobbles.box((8.6, 20), (UPLAND - 0.2, UPLAND), (-118, -108))
    solid.box((8.6, 20), (UPLAND - 0.2, UPLAND), (-118, -108))
    masonry.box((8.6, 20), (-3, UPLAND - 0.2), (-118, -108), STONE, dim(STONE, 0.1))
    parapets = [((8.6, 20), (-108.4, -108)), ((8.6, 20), (-118, -117.6))]
    for xs, zs in parapets + [((19.6, 20), (-111.4, -108.4)), ((19.6, 20), (-117.6, -114.6))]:
        wall(xs, (UPLAND, UPLAND + 0.7), zs)
    for z in (-114.7, -111.3):
        trim.beam((19.8, UPLAND, z), (19.8, UPLAND + 3.9, z), 0.24, OAK)
    trim.box((19.7, 19.9), (UPLAND + 3.2, UPLAND + 3.8), (-115.1, -110.9), OAK)
    for x, z in (
        (-9, -105),
        (-10, -112),
        (-9, -120),
        (9, -104),
        (13, -107),
        (18, -107.5),
        (14, -119),
        (3, -124),
        (-5, -103),
    ):
        boulder(x, SEA_LEVEL - 1, z, SEEDED.uniform(2, 2.8), SEEDED.uniform(3.5, 4.8))
    for x, z, tall in BEACONS:
        boulder(x, SEA_LEVEL - 1, z, 3.2, tall - SEA_LEVEL + 1, 0.4)
        boulder(x + 2.5, SEA_LEVEL - 1, z + 2, 2, 3.2)


def around(radius, angle, y):
    """By degrees from the west, through the south."""
    return -radius * cos(radians(angle)), y, radius * sin(radians(angle))


def railing(points):
    trim.line([(x, y + 1.05, z) for x, y, z in points], 0.07, IRON)
    for x, y, z in points:
        trim.beam((x, y - 0.1, z), (x, y + 1.05, z), 0.05, IRON, 3)
    for near, far in zip(points, points[1:]):
        solid.sheet([near, far, (far[0], far[1] + 1.1, far[2]), (near[0], near[1] + 1.1, near[2])])


def stairs():
    """A turn and a half up the outside of the tower, and then a landing."""
    first, last, end, inner, outer = 30, 570, 630, 2.9, 5.6

    def level(angle):
        return CLIMB * min((angle - first) / (last - first), 1)

    def unbroken(step):
        return [angle for angle in range(first, end, step) if not any(gap <= angle < gap + 20 for gap in GAPS)]

    for angle in unbroken(5):
        top = level(angle + 2.5)
        corners = [(inner, angle), (outer, angle), (outer, angle + 5.4), (inner, angle + 5.4)]
        trim.loft([[around(*corner, y) for corner in corners] for y in (top - 0.2, top)], [OAK, rgb(0xB89870)])
    for gap in GAPS:
        # The last step before a gap is marked, since from below the stairs look whole.
        corners = [(inner, gap - 5.2), (outer, gap - 5.2), (outer, gap + 0.5), (inner, gap + 0.5)]
        top = level(gap - 2.5) + 0.02
        windows.loft([[around(*corner, y) for corner in corners] for y in (top - 0.12, top)], rgb(0xC88030))
    for angle in unbroken(10):
        corners = [(inner, angle), (outer, angle), (outer, angle + 10), (inner, angle + 10)]
        solid.face([around(radius, turn, level(turn)) for radius, turn in corners])
    for angle in unbroken(30)[2:]:
        trim.beam(around(inner, angle, level(angle) - 2.2), around(outer - 0.3, angle, level(angle) - 0.25), 0.16, OAK)
    railing(
        [around(outer, angle, level(angle)) for angle in range(first + 15, end + 1, 15)] + [around(3.3, end, CLIMB)]
    )
    railing([around(3.3, angle, CLIMB) for angle in range(end, last + 341, 20)])


def lighthouse():
    red, white = rgb(0xC03830), rgb(0xF0ECE0)
    cobbles.lathe([(9.7, -0.3), (9.7, 0)], sides=18)
    solid.lathe([(9.7, -6), (9.7, 0)], sides=18)
    masonry.lathe([(10.2, -6), (9.7, -0.3)], [dim(STONE, 0.1), STONE], 18, caps=False)
    for angle in range(30, 340, 25):
        x, _, z = around(10.6, angle, 0)
        boulder(x, -6, z, SEEDED.uniform(2.2, 3.2), SEEDED.uniform(4.2, 6.2))

    for band in range(6):
        radii = [3.6 - 0.1 * edge for edge in (band, band + 1)]
        plaster.lathe([(radii[0], band * 3), (radii[1], band * 3 + 3)], red if band % 2 else white, 20, caps=False)
        with at(yaw=band * 130 - 40):
            window(0, band * 3 + 1, radii[0] - 0.02, 0.5, 0.9, chance=1)
    solid.lathe([(3.6, 0), (3, CLIMB - 0.3), (3.3, CLIMB)], sides=16)
    trim.lathe([(3, CLIMB - 0.8), (3.4, CLIMB - 0.2), (3.4, CLIMB + 0.01)], dim(STONE, 0.4), 20)
    stairs()
    with at(y=CLIMB):
        trim.lathe([(1.5, 0), (1.4, 0.7), (0.7, 0.8), (0.5, 1.2)], dim(red, 0.6), 12)
        solid.lathe([(1.5, 0), (1.4, 0.9)], sides=8)
        for x, _, z in circle(1.45, 0, 6):
            trim.beam((x, 0.6, z), (x, 3.6, z), 0.1, IRON)
        trim.lathe(
            [(2.3, 3.5), (1.5, 4.4), (0.4, 5.2), (0.12, 5.5), (0.25, 5.8), (0.04, 6.1), (0, 7.5)], dim(red, 0.7), 12
        )


def horizon():
    """Far hills, and stacks in the sea."""
    hills = [
        (-70, 10, 55, 26),
        (-85, -60, 55, 36),
        (-75, -150, 45, 24),
        (-30, -250, 70, 30),
        (190, -260, 45, 14),
        (-20, 75, 50, 24),
    ]
    for x, z, radius, tall in hills:
        boulder(x, SEA_LEVEL - 4, z, radius, tall, 0.2, 11, 0.3)
    for x, z, radius, tall in ((58, -128, 5, 12), (66, -135, 3.5, 7), (74, -139, 2.5, 4), (22, -140, 4, 9)):
        boulder(x, SEA_LEVEL - 1, z, radius, tall, 0.3)


def build():
    meadow()
    with at(0, UPLAND, -113):
        ice_house()
    lookout()
    with at(*LIGHTHOUSE):
        lighthouse()
    horizon()
