"""What a folder holds after a power cut, from what tests/faults/disk_faults.cpp notes of each sync."""

import shutil
from pathlib import Path


def note_all_synced(root: Path, synced: Path) -> None:
    shutil.rmtree(synced, ignore_errors=True)
    synced.mkdir()
    for path in [root, *root.rglob("*")]:
        copy = synced / str(path.stat().st_ino)
        if path.is_dir():
            lines = (
                f"{child.stat().st_ino} {'folder' if child.is_dir() else 'file'} {child.name}\n"
                for child in path.iterdir()
            )
            copy.write_text("".join(lines))
        else:
            shutil.copyfile(path, copy)


def _last_synced(synced: Path, inode: int | str) -> bytes:
    copy = synced / str(inode)
    return copy.read_bytes() if copy.exists() else b""


def drop_unsynced_bytes(root: Path, synced: Path) -> None:
    """Every creation, renaming and removal has reached the disk, but no write that was not synced."""
    for path in root.rglob("*"):
        if path.is_file():
            path.write_bytes(_last_synced(synced, path.stat().st_ino))


def drop_all_unsynced(root: Path, synced: Path) -> None:
    """Nor has any change to a folder that was not synced."""

    def rebuild(folder: Path, inode: int | str) -> None:
        folder.mkdir()
        for line in _last_synced(synced, inode).decode().splitlines():
            child, kind, name = line.split(" ", 2)
            if kind == "folder":
                rebuild(folder / name, child)
            else:
                (folder / name).write_bytes(_last_synced(synced, child))

    inode = root.stat().st_ino
    shutil.rmtree(root)
    rebuild(root, inode)
