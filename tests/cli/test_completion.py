"""Completion, as each shell asks for it."""

import os
import shutil
import subprocess

import pytest

from support.lake import TARN


def complete_in_bash(lake, line):
    script = """source <(tarn completion bash); COMP_LINE=$1; COMP_POINT=${#1}
        _tarn; printf '%s\\n' "${COMPREPLY[@]}" """
    return shell(lake, "bash", "-c", script, "bash", line)


def shell(lake, *command):
    env = lake.env | {"PATH": f"{TARN.parent}{os.pathsep}{lake.env['PATH']}", "TARN_LAKE": str(lake.path)}
    return subprocess.run(command, env=env, capture_output=True, text=True, check=True).stdout.split()


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("tarn ba", ["backup"]),
        ("tarn --lake backup re", ["replay", "restore"]),
        ("tarn detect t", ["test"]),
        ("tarn --lake=A --server http://127.0.0.1:1 ing", ["ingest"]),
        ("tarn sql --format=js", ["json", "jsonl"]),
        ("tarn ingest au", ["auditd", "auto"]),
        ("tarn source show aws_vpc", ["aws_vpcflow"]),
        ("tarn detect run --rul", ["--rule", "--rules"]),
        ("tarn detect run --form", ["--format"]),
        ("tarn sql --format js", ["json", "jsonl"]),
        ("tarn ingest aws_vpc", ["aws_vpcflow"]),
        ("tarn ingest aws_vpcflow aws", []),
        ("tarn sql --file ", []),
        ("tarn completion ", ["bash", "fish", "zsh"]),
        ("tarn completion --fo", ["--format"]),
    ],
)
def test_bash_is_offered_what_may_follow(lake, line, expected):
    assert complete_in_bash(lake, line) == expected
    assert not lake.path.exists()


def test_a_lakes_own_sources_are_offered(lake, tmp_path):
    (tmp_path / "other" / "sources").mkdir(parents=True)
    (tmp_path / "other" / "sources" / "shop.yml").write_text("extends: nginx\n")
    assert complete_in_bash(lake, f"tarn --lake {tmp_path / 'other'} ingest sho") == ["shop"]


@pytest.mark.skipif(not shutil.which("fish"), reason="fish is not installed")
def test_fish(lake):
    script = "tarn completion fish | source; complete --do-complete 'tarn detect t'"
    assert shell(lake, "fish", "--no-config", "-c", script) == ["test"]


@pytest.mark.skipif(not shutil.which("zsh"), reason="zsh is not installed")
def test_zsh(lake):
    script = """compdef() {}; compadd() { print -l ${(P)2} }; source <(tarn completion zsh)
        words=(tarn detect t); CURRENT=3; _tarn"""
    assert shell(lake, "zsh", "-f", "-c", script) == ["test"]


def test_another_shell_is_refused(lake):
    assert "bash" in lake.run("completion", "csh", status=2).stderr
    assert "one shell" in lake.run("completion", "bash", "zsh", status=2).stderr
