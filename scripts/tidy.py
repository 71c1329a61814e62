"""Runs clang-tidy over the project's C++, skipping each file that has passed before with the same content.

A pass is remembered in the user's cache folder under a hash that holds no absolute path, so a fresh clone
elsewhere finds it. Findings are never remembered.
"""

import argparse
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

INCLUDE = re.compile(rb'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)
# Options that name GCC's outputs or its precompiled header, with the number of values that each takes.
GCC_ONLY = {"-o": 1, "-c": 1, "-include": 1, "-Winvalid-pch": 0, "-fpch-preprocess": 0, "-Werror": 0}


@dataclass(frozen=True)
class Unit:
    file: Path
    flags: list[str]

    def inputs(self) -> list[Path]:
        """The file and every project header that it could reach, whatever the preprocessor's conditions."""
        folders = [Path(flag[2:]) for flag in self.flags if flag.startswith("-I")]
        found = [self.file]
        for file in found:
            for name in INCLUDE.findall(file.read_bytes()):
                for folder in (file.parent, *folders):
                    header = (folder / name.decode()).resolve()
                    if header.is_file() and header not in found:
                        found.append(header)
        return found


def clang_flags(command: str) -> list[str]:
    compiler, *arguments = shlex.split(command)
    # Use GCC's standard library and system root, as the build does.
    prefix, target = Path(compiler).parents[1], Path(compiler).name.removesuffix("-g++")
    flags = ["--no-default-config", f"--target={target}", f"--gcc-toolchain={prefix}"]
    flags += [f"--sysroot={prefix / target / 'sysroot'}", "-Wno-unknown-warning-option"]
    while arguments:
        argument = arguments.pop(0)
        if argument in GCC_ONLY:
            del arguments[: GCC_ONLY[argument]]
        else:
            flags.append(argument)
    return flags


def find_units(build: Path, paths: list[Path]) -> list[Unit]:
    units = [
        Unit(Path(entry["file"]).resolve(), clang_flags(entry["command"]))
        for entry in json.loads((build / "compile_commands.json").read_text())
    ]
    return [unit for unit in units if any(unit.file.is_relative_to(path.resolve()) for path in paths)]


def fingerprint(unit: Unit, tool_version: str, root: Path, env: Path) -> str:
    # The pins in environment.yml stand for the dependencies' headers.
    files = [*unit.inputs(), root / ".clang-tidy", root / "environment.yml"]
    parts = [tool_version, *unit.flags]
    parts += [f"{file} {hashlib.sha256(file.read_bytes()).hexdigest()}" for file in files]
    portable = "\n".join(parts).replace(str(env), "ENV").replace(str(root), "ROOT")
    return hashlib.sha256(portable.encode()).hexdigest()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clang-tidy", required=True)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--env", type=Path, required=True, help="the folder of the installed environments")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("paths", type=Path, nargs="+", help="files or folders")
    args = parser.parse_args()

    root = Path.cwd()
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tarn" / "clang-tidy"
    cache.mkdir(parents=True, exist_ok=True)
    about = subprocess.run([args.clang_tidy, "--version"], capture_output=True, text=True, check=True).stdout
    version = "".join(line for line in about.splitlines() if "version" in line)
    units = find_units(args.build, args.paths)
    if not units:
        parser.error("the build compiles nothing in those paths")

    def stamp(unit: Unit) -> Path:
        return cache / fingerprint(unit, version, root, args.env)

    def check(unit: Unit) -> bool:
        before = stamp(unit)
        command = [args.clang_tidy, "--quiet", f"--config-file={root / '.clang-tidy'}", str(unit.file)]
        done = subprocess.run([*command, "--", *unit.flags], capture_output=True, text=True)
        passed = done.returncode == 0
        report = "" if passed else done.stdout + done.stderr
        print(f"{'ok' if passed else 'FAILED'} {unit.file.relative_to(root)}\n{report}", end="", flush=True)
        # An edit during the run leaves it unknown which content was checked.
        if passed and stamp(unit) == before:
            before.touch()
        return passed

    due = [unit for unit in units if not stamp(unit).exists()]
    with ThreadPoolExecutor(args.jobs) as pool:
        failed = list(pool.map(check, due)).count(False)
    print(f"clang-tidy: {len(units)} files, {len(units) - len(due)} passed earlier, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
