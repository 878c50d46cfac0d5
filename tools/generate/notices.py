#!/usr/bin/env python3
"""Gathers the licences of all that the program contains into THIRD-PARTY.txt, which every export ships."""

import json
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
NOTICES = ROOT / "THIRD-PARTY.txt"
TARGETS = ["x86_64-unknown-linux-gnu", "x86_64-pc-windows-msvc", "aarch64-apple-darwin"]
OPENING = """The Tallow program contains these libraries and fonts, or those of them that its system and features need.
Each is unchanged, and its source is at https://crates.io/crates/NAME/VERSION. Where there is a choice of licences
that includes MIT, that one is taken. It also contains Rust's standard library, under the MIT licence:
Copyright (c) The Rust Project Contributors.
"""


def cargo(*arguments):
    command = ["cargo", *arguments, "--locked", "--all-features"]
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def read(path):
    lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    return "\n".join(line.rstrip() for line in lines).strip("\n")


def texts_of(package):
    folder, licence = Path(package["manifest_path"]).parent, package["license"]
    files = sorted(folder.iterdir(), key=lambda path: path.name)
    files = [path for path in files if path.is_file() and re.match("licen[cs]e|copying|notice", path.name, re.I)]
    if " AND " not in licence:
        files = [path for path in files if "mit" in path.name.lower()] or files
    texts = [read(path) for path in files]
    if not texts:
        authors = ", ".join(re.sub(r"\s*<.*>", "", author) for author in package["authors"])
        texts = [f"By {authors or 'its authors'}. Licensed under {licence}, as given elsewhere in this file."]
    return texts


def notices():
    packages, linked = {}, set()
    for crate, manifest, triples in [
        ("tallow", "Cargo.toml", TARGETS),
        ("unpack", "tools/unpack/Cargo.toml", ["wasm32-unknown-unknown"]),
    ]:
        metadata = json.loads(cargo("metadata", "--format-version=1", f"--manifest-path={manifest}"))
        packages |= {f"{package['name']} v{package['version']}": package for package in metadata["packages"]}
        targets = [f"--target={target}" for target in triples]
        tree = cargo("tree", "--edges=normal,no-proc-macro", "--prefix=none", f"--manifest-path={manifest}", *targets)
        linked |= {" ".join(line.split()[:2]) for line in tree.splitlines() if line and not line.startswith(f"{crate} ")}

    def folder_of(name):
        return next(Path(it["manifest_path"]).parent for it in packages.values() if it["name"] == name)

    holders = {}
    for name in sorted(linked):
        for text in texts_of(packages[name]):
            holders.setdefault(text, []).append(f"{name} ({packages[name]['license']})")
    # Luau is compiled by a build script, and states its licence in the last comment of its header.
    luau = re.findall(r"/\*{70,}\n(.*?)\n ?\*{70,}/", read(folder_of("luau0-src") / "luau/VM/include/lua.h"), re.S)[-1]
    holders[re.sub(r"(?m)^ ?\* ?", "", luau)] = ["Luau (MIT)"]
    for font, file in [
        ("Hack", "Hack-Regular.txt"),
        ("Noto Emoji", "OFL.txt"),
        ("Ubuntu Light", "UFL.txt"),
        ("emoji-icon-font", "emoji-icon-font-mit-license.txt"),
    ]:
        holders.setdefault(read(folder_of("epaint_default_fonts") / "fonts" / file), []).append(f"the font {font}")
    sections = ["\n".join(["=" * 80, *names, "-" * 80, text, ""]) for text, names in holders.items()]
    return "\n".join([OPENING, *sections])


NOTICES.write_text(notices(), encoding="utf-8", newline="\n")
