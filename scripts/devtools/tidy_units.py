"""Prints few translation units that between them include every file that standard input names.

Usage: python3 -m devtools.tidy_units BUILD_FOLDER. Most of clang-tidy's time goes on the standard
headers, so a unity file takes little longer than one of its sources.
"""

import json
import re
import sys
from pathlib import Path

from devtools.programs import ROOT

INCLUDE = re.compile(r'^#include "(.+)"', re.MULTILINE)
SEARCHED = [ROOT / "include", ROOT / "src", ROOT, ROOT / "tests"]


def files_in(unit: Path) -> set[Path]:
    found, unread = {unit}, [unit]
    while unread:
        file = unread.pop()
        for name in INCLUDE.findall(file.read_text()):
            places = ((folder / name).resolve() for folder in (file.parent, *SEARCHED))
            included = next((place for place in places if place.is_file()), None)
            if included and included not in found:
                found.add(included)
                unread.append(included)
    return found


def cover(wanted: set[Path], units: list[Path]) -> list[Path]:
    contents = {unit: files_in(unit) & wanted for unit in units}
    chosen = []
    while any(contents.values()):
        best, taken = max(contents.items(), key=lambda item: len(item[1]))
        chosen.append(best)
        contents = {unit: files - taken for unit, files in contents.items()}
    return chosen


if __name__ == "__main__":
    commands = json.loads(Path(sys.argv[1], "compile_commands.json").read_text())
    named = {ROOT / line for line in sys.stdin.read().splitlines()}
    for chosen_unit in cover(named, [Path(command["file"]).resolve() for command in commands]):
        print(chosen_unit)
