"""Puts the checked-in files where a user would have them, and compares with what they meant."""
import json
import re
import shutil
from pathlib import Path

V1 = Path(__file__).parent / "v1"
RELEASE_0_2 = Path(__file__).parent / "release-0.2"
VIEWS = ("status", "peers", "records", "bans", "admins", "events")


def place(source, target):
    """Copies a file or folder, with the private modes that git does not keep."""
    target.parent.mkdir(parents=True, exist_ok=True)
    (shutil.copytree if source.is_dir() else shutil.copy)(source, target)
    for path in (target, *target.rglob("*")):
        path.chmod(0o700 if path.is_dir() else 0o600)
    return target


def become(user, name):
    place(V1 / f"keys/{name}.key", user.home / ".config/peertop/console.key")


def stored(name):
    return json.loads((V1 / name).read_text())


def expected(name):
    return json.loads((RELEASE_0_2 / f"expected/{name}.json").read_text())


def sections(text):
    return {(part.split("\n")[0], line) for part in re.split(r"\n(?=\[)", text)
            for line in part.splitlines() if line}


def narrowed(found, promised):
    """`found`, less the keys that have been added since `promised` was written."""
    if isinstance(found, dict) and isinstance(promised, dict):
        return {key: narrowed(found[key], promised[key]) for key in promised if key in found}
    if isinstance(found, list) and isinstance(promised, list) and len(found) == len(promised):
        return [narrowed(*pair) for pair in zip(found, promised)]
    return found


def assert_kept(found, promised):
    assert narrowed(found, promised) == promised
