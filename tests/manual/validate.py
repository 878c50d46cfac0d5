"""Validates a pack's TOML files as its .taplo.toml says, and prints a line for each fault: validate.py PACK"""

import json
import sys
import tomllib
from pathlib import Path

from jsonschema import Draft7Validator

pack = Path(sys.argv[1])
settings = pack / ".taplo.toml"
unchecked = set(pack.rglob("*.toml")) - {settings}
for rule in tomllib.loads(settings.read_text())["rule"]:
    schema = json.loads((pack / rule["schema"]["path"]).read_text())
    if "--schemas-too" in sys.argv:
        Draft7Validator.check_schema(schema)
    for path in sorted(path for glob in rule["include"] for path in pack.glob(glob)):
        unchecked.discard(path)
        for error in Draft7Validator(schema).iter_errors(tomllib.loads(path.read_text())):
            key = ".".join(map(str, error.absolute_path))
            print(f"{path.relative_to(pack)}: {key}: {error.message}")
for path in sorted(unchecked - {*pack.glob("data/**/*"), *pack.glob("mods/*/data/**/*")}):
    print(f"{path.relative_to(pack)}: no schema is for this file")
