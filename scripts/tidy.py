"""Runs clang-tidy over every source file of a build.

clang-tidy spends most of its time in the Qt and standard headers, so each target's files are checked as one
translation unit, which reads those headers once.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
Flags = tuple[str, ...]


def portable_flags(command: str) -> Flags:
    """A compile command less its files, GCC's precompiled header and GCC's warning options."""
    words = iter(shlex.split(command))
    flags = []
    for word in words:
        if word in ("-o", "-c", "-include"):
            next(words)
        elif not word.startswith("-W"):
            flags.append(word)
    return tuple(flags)


def group_sources(build: Path) -> dict[tuple[str, Flags], list[Path]]:
    groups: dict[tuple[str, Flags], list[Path]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"])
        target = re.search(r" -o \S*CMakeFiles/([^/]+)\.dir", entry["command"])
        if target is None or target.group(1).startswith("nanobind"):
            continue
        if source.is_relative_to(build) and source.parent.name != "Unity":
            continue
        # A Highway kernel includes itself once for each instruction set, so it must stand alone.
        name = source.stem if "foreach_target.h" in source.read_text() else target.group(1)
        groups.setdefault((name, portable_flags(entry["command"])), []).append(source)
    return groups


def check(unit: Path, flags: Flags) -> bool:
    config = f"--config-file={ROOT / '.clang-tidy'}"
    headers = f"--header-filter=^{re.escape(str(ROOT))}/(app|bench|core|examples|tests|ui)/"
    command = ["clang-tidy", "--quiet", config, headers, str(unit), "--", *flags[1:]]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    print(f"clang-tidy {unit.stem}: {'ok' if done.returncode == 0 else 'FAILED'}\n{done.stdout}", end="", flush=True)
    if done.returncode != 0 and not done.stdout:
        print(done.stderr, flush=True)
    return done.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("only", nargs="?", default="", help="a pattern for the targets to check")
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    (build / "tidy").mkdir(exist_ok=True)

    units: list[tuple[Path, Flags]] = []
    largest_first = sorted(group_sources(build).items(), key=lambda group: -len(group[1]))
    for number, ((name, flags), sources) in enumerate(largest_first):
        if re.search(arguments.only, name):
            unit = build / "tidy" / f"{name}-{number}.cpp"
            unit.write_text("".join(f'#include "{source}"  // NOLINT\n' for source in sources))
            units.append((unit, flags))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda unit: check(*unit), units))
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
