"""A lint cache that misses a change hides findings, and one that depends on the folder makes CI slow."""

import pytest

from scripts.tidy import Unit, clang_flags, fingerprint

FILES = {
    ".clang-tidy": "Checks: bugprone-*",
    "environment.yml": "fmt=12",
    "src/a/a.cpp": '#include "a/a.h"\n#include <vector>\n',
    "src/a/a.h": '#include "detail.h"\n',
    "src/a/detail.h": '#include "a/a.h"\n',
    "src/a/unrelated.h": "",
}


def clone(root):
    for name, text in FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    (root / "build/include/a").mkdir(parents=True)
    (root / "build/include/a/a").symlink_to(root / "src/a")
    return root


def key(root, flags="-O2", version="22"):
    command = (
        f"{root}/.env/cxx/bin/x86_64-conda-linux-gnu-g++ -I{root}/build/include/a {flags} -o a.o -c a.cpp"
    )
    return fingerprint(Unit(root / "src/a/a.cpp", clang_flags(command)), version, root, root / ".env")


def test_a_clone_elsewhere_has_the_same_key(tmp_path):
    assert key(clone(tmp_path / "here")) == key(clone(tmp_path / "some/where/else"))


@pytest.mark.parametrize("name", FILES)
def test_the_key_follows_exactly_the_files_that_matter(tmp_path, name):
    before = key(clone(tmp_path))
    (tmp_path / name).write_text(FILES[name] + "\n// changed")
    assert (key(tmp_path) == before) == (name == "src/a/unrelated.h")


def test_the_key_follows_flags_and_tool(tmp_path):
    clone(tmp_path)
    assert len({key(tmp_path), key(tmp_path, flags="-O2 -DX"), key(tmp_path, version="23")}) == 3
