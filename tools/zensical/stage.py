"""Copies the manual, which is written to be read in the repository, into a folder that Zensical can build.

The README becomes the front page, and its table of pages the contents. A link to a file outside docs/ leads to a page
that shows the file. Usage: stage.py FOLDER
"""

import json
import os
import re
import shutil
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
DOCS = ROOT / "docs"
README = ROOT / "README.md"
# Code is matched too, so that what only looks like a link in it is passed over.
CODE_OR_LINK = re.compile(r"^```.*?^```|`[^`\n]*`|\]\(([^)#:]+)([^):]*)\)", re.DOTALL | re.MULTILINE)


def place_of(path):
    """Where a file of the repository is among the site's pages."""
    if path == README:
        return Path("index.md")
    if path.is_relative_to(DOCS):
        return path.relative_to(DOCS)
    return Path("source", f"{path.relative_to(ROOT)}.md")


def convert(page, linked):
    """The page's text for the site. Each file that it links to is added to `linked`."""

    def relink(match):
        if not match[1]:
            # GitHub needs a bar in a table's code escaped, and Python-Markdown would show the backslash.
            return match[0] if match[0].startswith("```") else match[0].replace("\\|", "|")
        path = (page.parent / match[1]).resolve()
        if not path.is_file() or not path.is_relative_to(ROOT):
            sys.exit(f"{page.relative_to(ROOT)}: the link to {match[1]} leads to no file")
        linked.add(path)
        return f"]({Path(os.path.relpath(place_of(path), place_of(page).parent)).as_posix()}{match[2]})"

    text = re.sub(r"^<!-- then: .*\n", "", page.read_text("utf-8"), flags=re.MULTILINE)
    return re.sub(r"^```lua$", "```luau", CODE_OR_LINK.sub(relink, text), flags=re.MULTILINE)


def listing(path):
    """A page that shows a file of the repository."""
    heading = f"---\nsearch:\n  exclude: true\n---\n# {path.relative_to(ROOT).as_posix()}"
    return f"{heading}\n\n````{path.suffix[1:]}\n{path.read_text('utf-8')}\n````\n"


def contents():
    """The README's table of pages, as a TOML list."""

    def entry(title, value):
        return f"{{ {json.dumps(title[0].upper() + title[1:], ensure_ascii=False)} = {value} }}"

    table = README.read_text("utf-8").split("\n## Manual\n")[1]
    sections = [entry("overview", '"index.md"')]
    for section, cell in re.findall(r"^\| (\w.*?) \| (.*) \|$", table, re.MULTILINE):
        pages = [entry(title, f'"{path}"') for title, path in re.findall(r"\[(.*?)\]\(docs/(.*?)\)", cell)]
        sections.append(entry(section, f"[{', '.join(pages)}]"))
    return f"[{', '.join(sections)}]"


def main(folder):
    def write(place, data):
        path = folder / "pages" / place
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)

    shutil.rmtree(folder / "pages", ignore_errors=True)
    pages, linked = {README, *DOCS.rglob("*.md")}, set()
    for page in sorted(pages):
        write(place_of(page), convert(page, linked).encode())
    for path in linked - pages:
        write(place_of(path), path.read_bytes() if path.is_relative_to(DOCS) else listing(path).encode())
    write("icon.png", (ROOT / "engine/app/icon.png").read_bytes())
    write("wide.css", (HERE / "wide.css").read_bytes())

    settings = (HERE / "zensical.toml").read_text("utf-8").replace("[project]\n", f"[project]\nnav = {contents()}\n")
    (folder / "zensical.toml").write_text(settings, "utf-8")


main(Path(sys.argv[1]))
