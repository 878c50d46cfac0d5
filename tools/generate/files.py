"""The file formats that the generators write. Paths are from the root of the repository."""

import io
import struct
import subprocess
import wave
import zlib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RATE = 22050


def write(path, data):
    (ROOT / path).parent.mkdir(parents=True, exist_ok=True)
    (ROOT / path).write_bytes(data)


def png(width, height, pixel):
    """`pixel(x, y)` gives red, green, blue and opacity from 0 to 255."""

    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    rows = [b"".join(bytes(pixel(x, y)) for x in range(width)) for y in range(height)]

    def packed(kind, guess):
        """With one of PNG's filters, which guesses a byte from those to the left, above, and above to the left."""
        lines = []
        for above, row in zip([bytes(4 * width), *rows], rows):
            near = zip(row, bytes(4) + row, above, bytes(4) + above)
            lines.append(bytes([kind, *((byte - guess(*others)) % 256 for byte, *others in near)]))
        return zlib.compress(b"".join(lines), 9)

    def paeth(left, up, corner):
        return min(left, up, corner, key=lambda it: abs(left + up - corner - it))

    data = min(packed(0, lambda *_: 0), packed(4, paeth), key=len)
    header = struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", data) + chunk(b"IEND", b"")


def wav(frames):
    """Each frame has one sample a channel, from -1 to 1."""
    out = io.BytesIO()
    with wave.open(out, "wb") as file:
        file.setparams((len(frames[0]), 2, RATE, 0, "NONE", ""))
        file.writeframes(b"".join(struct.pack("<h", round(sample * 32767)) for frame in frames for sample in frame))
    return out.getvalue()


def ogg(frames, quality):
    """The same as Ogg Vorbis, at a quality from -1 to 10. This needs oggenc."""
    encode = ["oggenc", "--quiet", "--serial", "1", "--quality", str(quality), "-"]
    return subprocess.run(encode, input=wav(frames), stdout=subprocess.PIPE, check=True).stdout
