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

    rows = b"".join(b"\0" + b"".join(bytes(pixel(x, y)) for x in range(width)) for y in range(height))
    header = struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows, 9)) + chunk(b"IEND", b"")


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
