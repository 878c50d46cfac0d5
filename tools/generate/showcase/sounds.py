#!/usr/bin/env python3
"""Makes the showcase's ambience, effects and music (this needs oggenc). A sound is a list of samples."""

import random
from math import exp, sin, tau

from kit import CONTENT, PACK

import files
from files import RATE

SEEDED = random.Random(2)


def times(seconds):
    return [index / RATE for index in range(int(seconds * RATE))]


def lowpass(sound, hertz):
    share, level, out = 1 - exp(-tau * hertz / RATE), 0, []
    for sample in sound:
        level += share * (sample - level)
        out.append(level)
    return out


def noise(seconds, low, high):
    """Between two pitches, peaking at about 1."""
    bright = lowpass(lowpass([SEEDED.uniform(-1, 1) for _ in times(seconds)], high), high)
    band = [a - b for a, b in zip(bright, lowpass(bright, low))]
    peak = max(map(abs, band))
    return [sample / peak for sample in band]


def tone(seconds, hertz_at, partials=((1, 1),)):
    phase, out = 0, []
    for time in times(seconds):
        phase += tau * hertz_at(time) / RATE
        out.append(sum(level * sin(phase * ratio) for ratio, level in partials))
    return out


def shaped(sound, level_at):
    return [sample * level_at(index / RATE) for index, sample in enumerate(sound)]


def struck(sound, decay, attack=0.003):
    length = len(sound) / RATE
    return shaped(sound, lambda t: min(t / attack, 1) * exp(-t / decay) * min((length - t) / 0.02, 1))


def mixed(*parts):
    """Each part is (the second that it starts at, its level, a sound)."""
    out = [0] * max(int(start * RATE) + len(sound) for start, _, sound in parts)
    for start, level, sound in parts:
        for index, sample in enumerate(sound, int(start * RATE)):
            out[index] += sample * level
    return out


def echoed(sound, seconds=1.5, wet=0.25):
    dry = sound + [0] * int(seconds * RATE)
    parts = [(0, 1, dry)]
    for delay in (1499, 1889, 2381, 2999):
        ring, keep = lowpass(dry, 2500), 0.002 ** (delay / RATE / seconds)
        for index in range(delay, len(ring)):
            ring[index] += ring[index - delay] * keep
        parts.append((delay / RATE, wet, ring))
    return mixed(*parts)


def looped(sound, seconds):
    """What runs past the end comes in again at the start."""
    length = int(seconds * RATE)
    return [sum(sound[index::length]) for index in range(length)]


def bed(seconds, low, high):
    """Noise whose two ends cross-fade when it is looped."""
    return shaped(noise(seconds + 1, low, high), lambda t: sin(tau / 4 * min(t, 1, seconds + 1 - t)))


def scattered(count, seconds, make):
    return [(SEEDED.uniform(0, seconds), SEEDED.random() ** 2, make()) for _ in range(count)]


def ping(hertz, decay, glide=0):
    return struck(tone(decay * 5 + 0.02, lambda t: hertz * exp(glide * t)), decay, 0.001)


def pitch(note):
    return 440 * 2 ** ((note - 69) / 12)


def bell(note, decay=0.7):
    hertz = pitch(note)
    return mixed(
        (0, 1, ping(hertz, decay)), (0, 0.3, ping(hertz * 2, decay / 2)), (0, 0.12, ping(hertz * 4.02, decay / 6))
    )


def pad(note, seconds):
    voices = tone(seconds, lambda _: pitch(note), ((1, 1), (1.004, 0.6), (2.003, 0.3), (3, 0.1)))
    return shaped(voices, lambda t: sin(tau / 2 * t / seconds))


def waltz(bars, beat):
    """Each bar is a chord and three beats of melody, in MIDI notes; 0 is a rest."""
    parts = []
    for bar, (chord, melody) in enumerate(bars):
        start = bar * 3 * beat
        parts += [(start, 0.09, pad(note, 4.2 * beat)) for note in chord]
        parts += [(start + step * beat, 0.22, bell(note + (12 if step else 0), 0.5)) for step, note in enumerate(chord)]
        parts += [(start + step * beat, 0.5, bell(note)) for step, note in enumerate(melody) if note]
    return echoed(mixed(*parts), 2.5)


D_MINOR, B_FLAT, F_MAJOR, C_MAJOR, G_MINOR = (50, 53, 57), (46, 53, 58), (41, 53, 57), (48, 52, 55), (43, 50, 58)
A_MINOR, D_MAJOR, G_MAJOR, A_MAJOR = (45, 52, 57), (50, 54, 57), (43, 50, 59), (45, 52, 61)


def theme():
    call = [(D_MINOR, (69, 0, 74)), (D_MINOR, (77, 76, 74)), (B_FLAT, (77, 0, 0)), (F_MAJOR, (72, 0, 69))]
    first = [(G_MINOR, (70, 0, 74)), (D_MINOR, (69, 0, 65)), (C_MAJOR, (67, 69, 72)), (A_MINOR, (76, 0, 0))]
    second = [(G_MINOR, (79, 0, 77)), (B_FLAT, (74, 0, 77)), (A_MINOR, (76, 72, 76)), (D_MINOR, (74, 0, 0))]
    rest = [(chord, ()) for chord in (B_FLAT, F_MAJOR, G_MINOR, A_MINOR)]
    return looped(waltz(call + first + call + second + rest, 0.7), 20 * 3 * 0.7)


def finale():
    """The theme, in the major and quicker."""
    call = [(D_MAJOR, (69, 0, 74)), (D_MAJOR, (78, 76, 74)), (G_MAJOR, (79, 0, 83)), (D_MAJOR, (81, 0, 78))]
    answer = [(G_MAJOR, (79, 81, 83)), (D_MAJOR, (81, 78, 74)), (A_MAJOR, (76, 81, 85)), (D_MAJOR, (86, 0, 0))]
    return looped(waltz(call + answer + [(G_MAJOR, ()), (A_MAJOR, ())], 0.5), 10 * 3 * 0.5)


def rain():
    drops = scattered(260, 7, lambda: ping(SEEDED.uniform(1200, 4200), 0.003))
    return looped(mixed((0, 1.5, bed(7, 700, 5000)), *drops), 7)


def sea():
    wash = shaped(bed(12, 500, 2200), lambda t: (0.5 + 0.5 * sin(tau * (t / 6 - 0.15))) ** 3)
    return looped(
        mixed((0, 1, shaped(bed(12, 50, 350), lambda t: 0.65 + 0.35 * sin(tau * t / 6))), (0, 0.45, wash)), 12
    )


def crickets():
    def chirps(hertz, count):
        chirp = shaped(tone(0.15, lambda _: hertz), lambda t: sin(tau * t * 10) ** 4)
        return [(8 * step / count + SEEDED.uniform(0, 0.06), SEEDED.uniform(0.15, 0.3), chirp) for step in range(count)]

    wind = shaped(bed(8, 250, 900), lambda t: 0.7 + 0.3 * sin(tau * t / 8))
    return looped(mixed((0, 1, wind), *chirps(4300, 13), *chirps(3700, 9)), 8)


def drips():
    drops = scattered(9, 8, lambda: ping(SEEDED.uniform(800, 1500), 0.025, 9))
    return looped(mixed((0, 0.25, bed(8, 40, 160)), (0, 1, echoed(mixed(*drops), 2, 0.35))), 8)


def fire():
    cracks = scattered(45, 5, lambda: struck(noise(0.04, 900, 6000), 0.005, 0.0003))
    return looped(mixed((0, 0.5, bed(5, 60, 420)), *cracks), 5)


def knock(hertz):
    return mixed((0, 1, ping(hertz, 0.04, -3)), (0, 0.6, struck(noise(0.1, 300, 2500), 0.012)))


def boom(seconds):
    return mixed((0, 1, ping(95, seconds / 6, -2)), (0, 1, struck(noise(seconds, 50, 900), seconds / 5)))


def thunder():
    roll = shaped(struck(noise(5, 25, 170), 1.5, 0.05), lambda t: 0.75 + 0.25 * sin(t * 9) * sin(t * 3.7))
    return mixed((0, 0.7, struck(noise(1, 200, 4000), 0.15)), (0.05, 1.2, roll))


def horn():
    reeds = [(ratio * chord, 1 / ratio) for ratio in range(1, 8) for chord in (1, 1.498)]
    blast = tone(1.9, lambda t: 73.4 * (1 - 0.06 * exp(-t * 12)), reeds)
    return echoed(shaped(blast, lambda t: min(t / 0.15, 1, (1.9 - t) / 0.4)), 2)


def gate():
    links = [(step * 0.085, 0.35, knock(SEEDED.uniform(500, 800))) for step in range(24)]
    return echoed(mixed((0, 0.6, struck(noise(2.2, 40, 220), 3, 0.2)), *links, (2.1, 0.8, boom(0.7))), 0.8)


def write(name, sound, peak, pack=PACK):
    scale = peak / max(map(abs, sound))
    files.write(pack / "sounds" / f"{name}.ogg", files.ogg([(sample * scale,) for sample in sound], 2))


def main():
    for loop in (theme, finale, rain, sea, crickets, drips, fire):
        write(loop.__name__, loop(), 0.6)
    write("buzz", tone(1, lambda _: 100, [(ratio, 1 / ratio**0.7) for ratio in range(1, 24)]), 0.3)
    for effect in (thunder, horn, gate):
        write(effect.__name__, effect(), 0.8)

    write("throw", struck(noise(0.4, 600, 2600), 0.08, 0.07), 0.5)
    write("kindle", echoed(mixed((0, 1.6, struck(noise(1, 80, 900), 0.22, 0.05)), (0.05, 0.5, bell(74, 0.45))), 1), 0.7)
    write("fizzle", struck(noise(0.4, 2500, 8000), 0.08), 0.3)
    write("zap", shaped(struck(noise(0.35, 1200, 7000), 0.1), lambda t: t * 100 % 1), 0.6)
    write(
        "chime", echoed(mixed(*((step * 0.09, 1, bell(note, 0.3)) for step, note in enumerate((69, 74, 81)))), 1), 0.45
    )
    write(
        "boing",
        struck(tone(0.5, lambda t: 130 + 260 * t + 35 * sin(t * 130), ((1, 1), (2, 0.4), (3, 0.15))), 0.12),
        0.7,
    )
    write("knock", echoed(knock(170), 0.6), 0.7)
    write("ratchet", mixed(*((step * 0.07, 1, knock(420 + step * 25)) for step in range(5))), 0.5)
    write("shatter", echoed(mixed(*scattered(26, 0.25, lambda: ping(SEEDED.uniform(2000, 6000), 0.025))), 0.8), 0.5)
    bubbles = scattered(14, 0.7, lambda: ping(SEEDED.uniform(300, 900), 0.025, 12))
    write("splash", mixed((0, 2.5, struck(noise(1, 300, 3500), 0.2, 0.02)), *bubbles), 0.7)
    write("flare", mixed((0, 1, boom(0.5)), (0.03, 0.5, struck(noise(1, 1500, 5000), 0.25, 0.05))), 0.7)
    write(
        "firework",
        echoed(
            mixed(
                (0, 2.5, boom(1.2)),
                *((0.3 + start, *rest) for start, *rest in scattered(30, 0.9, lambda: ping(2600, 0.002))),
            ),
            1.2,
        ),
        0.7,
    )

    whistle = struck(tone(1, lambda t: 900 + 1500 * t), 0.4, 0.1)
    write(
        "rocket",
        mixed((0, 0.35, whistle), (0, 1, struck(noise(1, 400, 4000), 0.3, 0.02))),
        0.6,
        CONTENT / "mods/rockets",
    )


if __name__ == "__main__":
    main()
