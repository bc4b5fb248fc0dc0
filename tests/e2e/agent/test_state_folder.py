"""A session's state folder: its ownership, its creation, and the removal of leftover files."""
import fcntl
import os
import pwd
import re

import pytest

from harness import free_port

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder away")
RELAY = ("relay", "--bind", "127.0.0.1", "--port", 0, "--admin", "127.0.0.1:0")


def contents(folder):
    return {path: (path.stat().st_uid, path.is_file() and path.read_bytes())
            for path in folder.rglob("*")}


@as_root
@pytest.mark.parametrize("given_away", ["everything", "the folder", "the files"])
def test_another_users_folder_is_refused_and_left_alone(user, given_away):
    folder = user.home / ".local/state/peertop/friday"
    user.relay("--session", "friday").stop()
    paths = {"everything": [folder, *folder.iterdir()], "the folder": [folder],
             "the files": folder.iterdir()}
    for path in paths[given_away]:
        os.chown(path, pwd.getpwnam("nobody").pw_uid, -1)
    before = contents(folder)
    gateway = ("gateway", "--listen", "127.0.0.1:0", "--upstream", f"127.0.0.1:{free_port()}",
               "--admin", "127.0.0.1:0")
    for status, *args in [(1, *RELAY, "--state-dir", folder, "--log-file", folder / "log"),
                          (1, *RELAY, "--session", "friday"),
                          (1, *gateway, "--state-dir", folder, "--log-file", folder / "log"),
                          (4, "invite", "ana", "--role", "owner", "--state-dir", folder)]:
        assert "belongs to the user nobody" in user.run(*args, status=status).stderr
    assert contents(folder) == before


def test_an_invite_makes_a_session_only_when_asked(user):
    empty, missing = user.home / "empty", user.home / "missing"
    empty.mkdir()
    invite = ("invite", "ana", "--role", "owner", "--state-dir")
    assert re.search("holds no session.*--create", user.run(*invite, empty, status=2).stderr)
    assert "is not there" in user.run(*invite, missing, status=2).stderr
    assert not list(empty.iterdir()) and not missing.exists()
    assert "needs --state-dir" in user.run(*invite[:-1], "--create", status=2).stderr
    for folder in empty, missing:
        assert user.run(*invite, folder, "--create").stdout.startswith("ptinvite1_")
        user.run(*invite, folder)


def test_leftovers_go_at_the_start_and_a_users_copies_stay(user):
    folder = user.home / "state"
    (folder / "invites").mkdir(parents=True)
    leftovers = ["bans.json.peertop-tmp-abcdef", "admins.json.q7ZkP0", "session.key.Ab3dEf",
                 "desync-1.json.peertop-tmp-abcdef", f"invites/{'a' * 64}.json.peertop-tmp-abcdef"]
    kept = ["bans.json.backup", "bans.json.Dec27b", "bans.json.261227", "bans.json.myCopy",
            "bans.json.3Dec26", "admins.json.v2Old1", "session.key.2Bak1a", "notes.json.q7ZkP0",
            "accounts.json.peertop-tmp-active"]
    for name in leftovers + kept:
        (folder / name).write_text("{}")
    with open(folder / kept[-1]) as being_written:
        fcntl.flock(being_written, fcntl.LOCK_EX)
        user.relay("--state-dir", folder)
    assert [name for name in leftovers + kept if (folder / name).exists()] == kept


def test_a_bot_removes_the_leftovers_of_its_resume_file(user):
    leftover = user.home / "tokens.peertop-tmp-abcdef"
    leftover.touch()
    user.bot(user.relay(), "Ana", "--resume-file", user.home / "tokens")
    assert (user.home / "tokens").exists() and not leftover.exists()


def test_a_busy_folder_names_the_flags_to_change(user):
    user.relay("--state-dir", user.home / "state")
    said = user.run(*RELAY, "--state-dir", user.home / "state", status=1).stderr
    assert "its own --state-dir and --session" in said


def test_the_search_and_metrics_sockets_close_on_exec(user):
    search_port = free_port()
    relay = user.relay("--advertise", "--discovery-port", search_port)
    metrics = user.start("metrics", "--listen", "127.0.0.1:0")
    metrics_port = int(metrics.wait_output(r":(\d+)/metrics")[1])
    for process, table, port in (relay, "udp", search_port), (metrics, "tcp", metrics_port):
        proc = f"/proc/{process.popen.pid}"
        with open(f"{proc}/net/{table}") as rows:
            sockets = [f"socket:[{row.split()[9]}]" for row in rows
                       if row.split()[1].endswith(f":{port:04X}")]
        [number] = [fd for fd in os.listdir(f"{proc}/fd")
                    if os.path.realpath(f"{proc}/fd/{fd}").split("/")[-1] in sockets]
        with open(f"{proc}/fdinfo/{number}") as info:
            assert int(re.search(r"flags:\s*(\d+)", info.read())[1], 8) & os.O_CLOEXEC
