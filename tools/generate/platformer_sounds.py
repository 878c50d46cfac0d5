#!/usr/bin/env python3
"""Makes the platformer's sounds and its two tunes (these need oggenc)."""

import random
from math import exp, sin, tau

from files import RATE, ogg, wav, write
from platformer_cast import PACK

# The strength of each overtone.
FLUTE, BELL, REED, BASS = [1, 0.2, 0.08], [1, 0, 0, 0.25], [1, 0, 0.33, 0, 0.15], [1, 0.35, 0.12]


def hertz(note):
    """Of a note such as "A4" or "F#5"."""
    step = "C D EF G A B".index(note[0]) + ("#" in note) + 12 * int(note[-1])
    return 440 * 2 ** ((step - 57) / 12)


def tone(voice, pitch, seconds, glide=1, decay=3, wobble=0):
    """It ends at `glide` times its pitch, and e^-decay of its strength."""
    samples, phase, count = [], 0, int(seconds * RATE)
    for index in range(count):
        time, share = index / RATE, index / count
        phase += tau * pitch * glide**share * (1 + wobble * sin(tau * 18 * time)) / RATE
        wave = sum(strength * sin(phase * overtone) for overtone, strength in enumerate(voice, 1) if strength)
        samples.append(wave * min(time / 0.004, 1, (seconds - time) / 0.02) * exp(-decay * share))
    return samples


def hiss(seconds, brightness, decay=5):
    dice, level, samples, count = random.Random(1), 0, [], int(seconds * RATE)
    for index in range(count):
        level += brightness * (dice.uniform(-1, 1) - level)
        samples.append(level / brightness**0.5 * min(index / 60, 1) * exp(-decay * index / count))
    return samples


def mix(parts, peak, loop=None):
    """Each part is its starting second, its strength and its samples. In a `loop` of seconds, tails wrap round."""
    count = int(loop * RATE) if loop else max(int(start * RATE) + len(samples) for start, _, samples in parts)
    total = [0.0] * count
    for start, strength, samples in parts:
        for index, sample in enumerate(samples, int(start * RATE)):
            total[index % count] += sample * strength
    scale = peak / max(map(abs, total))
    return [(sample * scale,) for sample in total]


def run_of(notes, gap, seconds, voice=BELL):
    return [(index * gap, 1, tone(voice, hertz(note), seconds, decay=5)) for index, note in enumerate(notes.split())]


def tune(beat, voice, melody, chords):
    """A waltz. The melody has a note or a "-" for each beat, and each bar a chord: its bass, and two notes above."""
    parts, notes = [], melody.replace("|", "").split()
    for index, note in enumerate(notes):
        if note != "-":
            held = next((later for later, other in enumerate(notes[index + 1 :], 1) if other != "-"), 3)
            samples = tone(voice, hertz(note), (held + 0.8) * beat, decay=3.5)
            parts += [(index * beat, 1, samples), ((index + 1.5) * beat, 0.2, samples)]
    for bar, chord in enumerate(chords.split("|")):
        bass, *above = map(hertz, chord.split())
        parts.append((bar * 3 * beat, 0.7, tone(BASS, bass, 2.8 * beat)))
        parts += [
            ((bar * 3 + step) * beat, 0.2, tone(REED, pitch, beat, decay=5)) for step in (1, 2) for pitch in above
        ]
    return ogg(mix(parts, 0.6, len(notes) * beat), 1)


SOUNDS = dict(
    jump=([(0, 1, tone(REED, 300, 0.14, glide=2.2, decay=2))], 0.3),
    land=([(0, 1, tone(BASS, 130, 0.08, glide=0.5)), (0, 0.6, hiss(0.07, 0.15))], 0.35),
    step=([(0, 1, hiss(0.05, 0.2))], 0.14),
    spark=(run_of("E6 A6", 0.05, 0.22), 0.3),
    stomp=([(0, 1, tone(REED, 520, 0.13, glide=0.3)), (0, 0.7, hiss(0.08, 0.4))], 0.45),
    bounce=([(0, 1, tone(FLUTE, 160, 0.34, glide=3.2, decay=2.5, wobble=0.12))], 0.45),
    out=([(0, 1, hiss(0.45, 0.7)), (0.03, 0.6, tone(FLUTE, 620, 0.45, glide=0.3, wobble=0.04))], 0.45),
    drip=([(0, 1, tone([1], 900, 0.07, glide=2))], 0.25),
    lantern=([(0, 0.8, hiss(0.25, 0.08)), *run_of("G5 C6 E6 G6", 0.07, 0.4)], 0.4),
    fanfare=(run_of("C5 E5 G5 C6 G5 C6 E6", 0.09, 0.5, REED), 0.4),
)

if __name__ == "__main__":
    for name, (parts, peak) in SOUNDS.items():
        write(f"{PACK}/sounds/{name}.wav", wav(mix(parts, peak)))
    melody = """E5 - G5 | C6 - B5 | A5 - E5 | A5 - - | F5 - A5 | C6 B5 A5 | G5 - D5 | G5 - -
        | E5 - G5 | C6 - D6 | E6 - C6 | A5 - - | F5 A5 C6 | B5 G5 D6 | C6 - - | - G4 C5"""
    c, am, f, g, em = "C3 E4 G4", "A2 C4 E4", "F2 C4 F4", "G2 B3 D4", "E2 B3 E4"
    write(
        f"{PACK}/music/dusk.ogg",
        tune(0.34, FLUTE, melody, "|".join([c, c, am, am, f, f, g, g, c, c, am, am, f, g, c, c])),
    )
    melody = """A5 - - | E5 - A5 | C6 - - | A5 - - | G5 - C6 | E6 - D6 | B5 - - | - - -
        | A5 - C6 | E6 - - | F6 - E6 | C6 - A5 | B5 - G5 | E5 - G5 | A5 - - | - - -"""
    write(
        f"{PACK}/music/night.ogg",
        tune(0.42, BELL, melody, "|".join([am, am, f, f, c, c, g, g, am, am, f, f, em, em, am, am])),
    )
