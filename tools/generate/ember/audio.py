#!/usr/bin/env python3
"""Makes the music and the sounds of content/ember (this needs oggenc), with the showcase's synthesiser."""

from functools import cache
from math import exp, sin, tau

from shapes import PACK

import files
from sounds import SEEDED, bed, bell, boom, echoed, knock, looped, lowpass, mixed, noise, pad, ping, pitch, scattered, shaped, struck, tone

NOTES = {"c": 0, "d": 2, "e": 4, "f": 5, "g": 7, "a": 9, "b": 11}
CHORDS = {
    "Dm": (50, 57, 62, 65),
    "D": (50, 57, 62, 66),
    "Em": (52, 59, 64, 67),
    "Eb": (51, 58, 63, 67),
    "F": (53, 60, 65, 69),
    "G": (43, 55, 59, 62),
    "Gm": (43, 55, 58, 62),
    "A": (45, 52, 57, 61),
    "Am": (45, 52, 57, 60),
    "Bb": (46, 53, 58, 62),
    "Bm": (47, 54, 59, 62),
    "C": (48, 55, 60, 64),
}


@cache
def harp(note):
    return mixed(*((0, 1 / ratio**1.5, ping(pitch(note) * ratio, 0.5 / ratio**0.8)) for ratio in range(1, 7)))


@cache
def flute(note, seconds):
    voice = tone(seconds, lambda t: pitch(note) * (1 + 0.005 * min(t * 2, 1) * sin(t * 33)), ((1, 1), (2, 0.22), (3, 0.09)))
    breathy = mixed((0, 1, voice), (0, 0.07, noise(seconds, pitch(note), 3500)))
    return shaped(breathy, lambda t: min(t / 0.06, 1 - 0.25 * t / seconds, (seconds - t) / 0.09))


@cache
def horn(note, seconds):
    reeds = [(ratio * detune, 1 / ratio) for ratio in range(1, 8) for detune in (1, 1.004)]
    return shaped(lowpass(tone(seconds, lambda _: pitch(note), reeds), 1500), lambda t: 0.6 * min(t / 0.03, 1, (seconds - t) / 0.06))


@cache
def drum(hertz):
    return mixed((0, 1, ping(hertz, 0.11, -2.5)), (0, 0.35, struck(noise(0.2, 200, 2600), 0.025)))


pad, bell = cache(pad), cache(bell)


def melody(text, beat, level, voice, shift=0):
    """Each word is a note, as "f#5", or "-" for a rest, with its beats after a colon if they are not 1."""
    parts, time = [], 0
    for word in text.replace("|", " ").split():
        name, _, beats = word.partition(":")
        seconds = float(beats or 1) * beat
        if name != "-":
            note = 12 * (int(name[-1]) + 1) + NOTES[name[0]] + {"#": 1, "b": -1, "": 0}[name[1:-1]]
            parts.append((time, level, voice(note + shift, seconds)))
        time += seconds
    return parts


def backing(chords, bar, pattern, level):
    """A held chord in each bar, and the harp on those of its notes that `pattern` picks."""
    parts = []
    for index, name in enumerate(chords.split()):
        chord = CHORDS[name]
        parts += [(index * bar, 0.055, pad(note, bar * 1.4)) for note in chord[:3]]
        for step, which in enumerate(pattern):
            if which is not None:
                parts.append(((index + step / len(pattern)) * bar, level * (1 if step == 0 else 0.65), harp(chord[which])))
    return parts


def village():
    chords = "Dm C Bb F Gm Dm C Am Dm C Bb F Gm Am Dm Dm F C Gm Dm Bb F Gm A"
    call = "d5:1.5 e5:.5 f5 | g5:2 e5 | f5:1.5 e5:.5 d5 | c5:2 a4 |"
    tune = f"{call} bb4 d5 g5 | f5:1.5 e5:.5 d5 | e5 c5 g4 | a4:3 | {call} bb4 d5 g5 | e5:1.5 d5:.5 c5 | d5:4 -:2"
    chimes = "-:48 a5:2 c6 | g5:2 e5 | g5 a5 bb5 | a5:3 | f5:2 d5 | c5 f5 a5 | g5:1.5 f5:.5 d5 | e5:3"
    parts = melody(tune, 0.62, 0.26, flute) + melody(chimes, 0.62, 0.24, lambda note, _: bell(note))
    return backing(chords, 1.86, (0, 1, 2, 3, 2, 1), 0.26) + parts, 24 * 1.86


def barrow():
    chords = "Dm Dm Eb Dm Gm Bb Eb A Dm Bb Gm A"
    tune = "-:4 | d5:1.5 e5:.5 f5:2 | g5:2 eb5:2 | d5:4 | -:2 bb5 a5 | f5:2 d5:2 | eb5 g5 bb5:2 | a5:4 | -:4 | f5:3 d5 | bb4:2 d5:2 | c#5:4"
    pulse = [(bar * 3.4 + late, level, drum(62)) for bar in range(12) for late, level in ((0, 0.45), (0.425, 0.25))]
    return backing(chords, 3.4, (0, None, 1, None, None, 2, 1, None), 0.2) + pulse + melody(tune, 0.85, 0.2, lambda note, _: bell(note, 1)), 12 * 3.4


def battle():
    chords, beat = "Dm Dm Bb C Dm Dm Eb A Gm Dm Bb A Gm Dm Eb A", 0.4
    tune = "d4:1.5 e4:.5 f4:2 | a4:3 f4 | bb4:1.5 a4:.5 f4:2 | g4:2 e4:2 | d4:1.5 e4:.5 f4:2 | a4:2 d5:2 | eb5:1.5 d5:.5 bb4:2 | a4:4 |"
    tune += " bb4 d5 g5:2 | f5:1.5 e5:.5 d5:2 | d5 f5 d5 bb4 | c#5:2 e5:2 | g5:1.5 f5:.5 d5:2 | f5 e5 d5 a4 | bb4:2 eb5:2 | c#5:2 a4:2"
    parts = backing(chords, 4 * beat, (2, 3, 1, 2, 3, 1, 2, 3), 0.2) + melody(tune, beat, 0.3, horn)
    hiss = struck(noise(0.15, 2500, 8000), 0.025)
    for bar, name in enumerate(chords.split()):
        for step in range(8):
            time, is_strong = (bar * 4 + step / 2) * beat, step in (0, 3, 6)
            parts += [(time, 0.3 if is_strong else 0.17, horn(CHORDS[name][0] - 12, 0.17)), (time, 0.08, hiss)]
            if is_strong or (bar % 4 == 3 and step > 3):
                parts.append((time, 0.6, drum(80 if is_strong else 130)))
    return parts, 64 * beat


def feast():
    """The village's tune, in the major and quicker."""
    chords = "D A G D Em D G A D A G D Em A D D"
    call = "d5:1.5 e5:.5 f#5 | a5:2 e5 | g5:1.5 f#5:.5 e5 | f#5:2 d5 |"
    tune = f"{call} b4 e5 g5 | f#5:1.5 e5:.5 d5 | b5 g5 d5 | e5:3 | {call} g5 b5 g5 | e5:1.5 d5:.5 c#5 | d5:4 -:2"
    parts = melody(tune, 0.42, 0.26, flute) + melody(tune, 0.42, 0.09, lambda note, _: bell(note, 0.3), 12)
    drums = [(step * 0.42, 0.14 if step % 3 else 0.4, drum(170 if step % 3 else 85)) for step in range(48)]
    return backing(chords, 1.26, (0, 1, 2, 3, 2, 3), 0.26) + parts + drums, 16 * 1.26


def write(path, channels, peak, quality=1):
    scale = peak / max(abs(sample) for channel in channels for sample in channel)
    files.write(PACK / f"{path}.ogg", files.ogg([[sample * scale for sample in frame] for frame in zip(*channels)], quality))


def arpeggio(notes, apart, decay=0.3):
    return echoed(mixed(*((step * apart, 1, bell(note, decay)) for step, note in enumerate(notes))), 0.8)


def growl(seconds, hertz):
    voice = tone(seconds, lambda t: hertz * (1.25 - 0.5 * t / seconds + 0.08 * sin(t * 170)), [(ratio, 1 / ratio) for ratio in range(1, 9)])
    return struck(mixed((0, 1, voice), (0, 0.9, noise(seconds, hertz, hertz * 9))), seconds / 2, seconds / 8)


def tinkle(count, seconds, low, high):
    return mixed(*scattered(count, seconds, lambda: ping(SEEDED.uniform(low, high), 0.03)))


def main():
    SEEDED.seed(22)
    for piece in (village, barrow, battle, feast):
        parts, seconds = piece()
        dry = mixed(*parts)
        # Each side has an echo of its own length, which makes it wide.
        write(f"music/{piece.__name__}", [looped(echoed(dry, echo, 0.2), seconds) for echo in (1.5, 2.4)], 0.6)

    crackle = scattered(36, 4, lambda: struck(noise(0.04, 900, 6000), 0.005, 0.0003))
    links = [(step * 0.11, 0.3, knock(SEEDED.uniform(160, 300))) for step in range(13)]
    sounds = {
        "wind": (0.4, looped(shaped(bed(8, 150, 700), lambda t: 0.65 + 0.35 * sin(tau * t / 8) * sin(tau * t * 3 / 8)), 8)),
        "fire": (0.5, looped(mixed((0, 0.5, bed(4, 60, 420)), *crackle), 4)),
        "step": (0.2, struck(noise(0.12, 150, 1400), 0.022, 0.006)),
        "swing": (0.45, shaped(noise(0.24, 700, 3200), lambda t: sin(tau * t / 0.48) ** 4)),
        "roll": (0.4, shaped(noise(0.36, 150, 1100), lambda t: sin(tau * t / 0.72) ** 2)),
        "hit": (0.7, mixed((0, 1, knock(190)), (0, 0.5, tinkle(5, 0.06, 1800, 4200)))),
        "hurt": (0.7, mixed((0, 1, knock(110)), (0, 0.4, growl(0.22, 210)))),
        "shatter": (0.6, echoed(mixed((0, 1, knock(240)), (0, 0.7, tinkle(22, 0.3, 1800, 6000))), 0.6)),
        "crack": (0.6, mixed((0, 1, knock(330)), (0, 0.6, tinkle(10, 0.22, 600, 1700)))),
        "flame": (0.6, mixed((0, 1, struck(noise(0.7, 120, 1500), 0.16, 0.04)), (0, 0.2, ping(300, 0.08, 4)))),
        "shard": (0.4, mixed((0, 1, ping(2100, 0.07, -3)), (0, 0.6, struck(noise(0.3, 3000, 8000), 0.07, 0.02)))),
        "slam": (0.85, echoed(mixed((0, 2, boom(0.8)), (0.03, 0.3, tinkle(12, 0.35, 1200, 4000))), 0.7)),
        "snarl": (0.4, growl(0.35, 260)),
        "roar": (0.85, echoed(growl(1.4, 62), 1.5)),
        "gate": (0.7, echoed(mixed((0, 0.8, struck(noise(1.6, 40, 260), 3, 0.2)), *links, (1.45, 0.9, boom(0.6))), 0.8)),
        "anvil": (0.4, mixed(*((0, 1 / (step + 1), ping(hertz, 0.16)) for step, hertz in enumerate((1040, 2630, 3910))))),
        "coin": (0.3, mixed((0, 1, ping(1976, 0.03)), (0.06, 1, ping(2637, 0.08)))),
        "drink": (0.5, mixed(*((step * 0.11, 1, ping(260 + step * 70, 0.035, 9)) for step in range(4)), (0.4, 0.3, bell(81, 0.2)))),
        "found": (0.5, arpeggio((62, 69, 74, 78, 81), 0.08)),
        "quest": (0.45, arpeggio((69, 74, 81), 0.13, 0.4)),
        "fallen": (0.55, arpeggio((62, 58, 55, 50), 0.24, 0.5)),
        "tick": (0.15, ping(880, 0.012)),
        "accept": (0.25, mixed((0, 1, ping(587, 0.04)), (0.05, 1, ping(880, 0.05)))),
    }
    for name, (peak, sound) in sounds.items():
        write(f"sounds/{name}", [sound], peak)


if __name__ == "__main__":
    main()
