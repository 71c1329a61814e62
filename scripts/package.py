"""Makes an archive that runs wherever it is unpacked, and a conda package, of a built Tarn."""

import argparse
import hashlib
import json
import re
import shutil
import subprocess
import tarfile
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

LAUNCHER = Path(__file__).resolve().parents[1] / "packaging" / "launcher.sh"
# Only root can put files here, so nobody else can plant OpenSSL's settings where the libraries look.
USUAL_HOME = b"/opt/tarn"
CERTIFICATES = "ssl/cacert.pem"
# The compiler's libraries only ever gain symbols.
OPEN_ENDED = ("libgcc", "libstdcxx")

type Record = dict[str, Any]


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


@dataclass(frozen=True)
class Environment:
    """The conda environment that Tarn was built in."""

    prefix: Path

    def packages_with(self, files: list[str]) -> list[Record]:
        records = (json.loads(path.read_text()) for path in (self.prefix / "conda-meta").glob("*.json"))
        return sorted((r for r in records if not set(files).isdisjoint(r["files"])), key=lambda r: r["name"])

    def libraries_of(self, program: Path) -> list[str]:
        found = re.findall(r"(\S+) => (.+) \(0x", output_of("ldd", program))
        return [f"lib/{name}" for name, path in found if Path(path).resolve().is_relative_to(self.prefix)]

    def copy_library(self, name: str, target: Path) -> None:
        """The installer wrote this environment's path into some. It is replaced as conda does."""

        def rehome(text: re.Match[bytes]) -> bytes:
            shorter = text[0].replace(bytes(self.prefix), USUAL_HOME)
            assert len(shorter) <= len(text[0]), f"build in a longer path than {USUAL_HOME!r}"
            return shorter.ljust(len(text[0]), b"\0")

        content = (self.prefix / name).read_bytes()
        target.write_bytes(re.sub(re.escape(bytes(self.prefix)) + rb"[^\0]*", rehome, content))


def as_root(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    return entry.replace(
        deep=False, uid=0, gid=0, uname="", gname="", mode=0o755 if entry.mode & 0o100 else 0o644
    )


def write_conda_package(staged: Path, version: str, needs: list[Record], out: Path) -> Path:
    depends = [f"{r['name']} {'>=' if r['name'] in OPEN_ENDED else '=='}{r['version']}" for r in needs]
    files = sorted(path for path in staged.rglob("*") if path.is_file())
    index = {"name": "tarn", "version": version, "build": "0", "build_number": 0, "subdir": "linux-64"}
    index |= {"depends": [*depends, "__glibc >=2.28"], "license": "Apache-2.0"}
    index |= {"timestamp": int(time.time() * 1000)}
    paths = [
        {
            "_path": str(file.relative_to(staged)),
            "path_type": "hardlink",
            "sha256": hashlib.sha256(file.read_bytes()).hexdigest(),
            "size_in_bytes": file.stat().st_size,
        }
        for file in files
    ]
    info = staged / "info"
    info.mkdir()
    (info / "index.json").write_text(json.dumps(index, indent=1))
    (info / "paths.json").write_text(json.dumps({"paths": paths, "paths_version": 1}, indent=1))
    (info / "files").write_text("".join(f"{entry['_path']}\n" for entry in paths))
    package = out / f"tarn-{version}-0.tar.bz2"
    with tarfile.open(package, "w:bz2") as archive:
        for file in [*sorted(info.iterdir()), *files]:
            archive.add(file, file.relative_to(staged), filter=as_root)
    shutil.rmtree(info)
    # Installing a package's file does not install what it depends on.
    (out / f"tarn-{version}-0.txt").write_text("".join(f"{spec}\n" for spec in depends))
    return package


def write_licences(packages: list[Record], folder: Path) -> None:
    folder.mkdir()
    lines = (f"{r['name']} {r['version']}: {r.get('license', 'see its own files')}\n" for r in packages)
    (folder / "LIST").write_text(
        "Built by conda-forge, whose recipes name their sources.\n\n" + "".join(lines)
    )
    for record in packages:
        texts = Path(record["link"]["source"]) / "info" / "licenses"
        if not texts.parent.is_dir():
            raise SystemExit(f"{record['name']} and its licence have left conda's cache; remove .env/cxx")
        if texts.is_dir():
            shutil.copytree(texts, folder / record["name"])


def write_archive(staged: Path, version: str, env: Environment, libraries: list[str], out: Path) -> Path:
    for folder in ("lib", "libexec", "ssl"):
        (staged / folder).mkdir()
    (staged / "bin" / "tarn").rename(staged / "libexec" / "tarn")
    shutil.copy(LAUNCHER, staged / "bin" / "tarn")
    shutil.copy(env.prefix / CERTIFICATES, staged / CERTIFICATES)
    for name in libraries:
        env.copy_library(name, staged / name)
    write_licences(env.packages_with([*libraries, CERTIFICATES]), staged / "share/doc/tarn/third-party")
    package = out / f"tarn-{version}-linux-x86_64.tar.gz"
    with tarfile.open(package, "w:gz", compresslevel=5) as archive:
        archive.add(staged, f"tarn-{version}", filter=as_root)
    return package


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--env", type=Path, required=True, help="the environment with Tarn's libraries")
    parser.add_argument("--patchelf", required=True)
    args = parser.parse_args()

    env, out = Environment(args.env.resolve()), args.build / "package"
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir()
    version = output_of(args.build / "tarn", "--version").split()[1]
    libraries = env.libraries_of(args.build / "tarn")
    with tempfile.TemporaryDirectory(dir=out) as folder:
        staged = Path(folder) / "tarn"
        output_of("cmake", "--install", args.build, "--prefix", staged.resolve(), "--component", "program")
        program = staged / "bin" / "tarn"
        output_of(args.patchelf, "--force-rpath", "--set-rpath", "$ORIGIN/../lib", program)
        linked = [f"lib/{name}" for name in output_of(args.patchelf, "--print-needed", program).split()]
        print(write_conda_package(staged, version, env.packages_with(linked), out))
        print(write_archive(staged, version, env, libraries, out))


if __name__ == "__main__":
    main()
