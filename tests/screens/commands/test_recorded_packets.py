"""Recordings that hold the Packets view."""
from harness import wait_for


def test_packets_are_recorded_only_for_an_owner_who_asks(user, game, dashboard):
    live = dashboard()
    plain = user.start("record", user.home / "plain.rec")
    asked = user.start("record", user.home / "asked.rec", "--packets")
    plain.wait_output("recording game to")
    asked.wait_output("warning: packets can hold passwords .* not redacted")
    game.do("packet 1 4 Login password=hunter2", "event afterwards")
    live.press("7")
    live.wait("hunter2")
    live.command("save --packets ~/saved.rec")
    live.wait("Saved .* its packets can hold passwords")
    live.command("save ~/bare.rec")
    live.wait("Saved .*bare.rec")
    live.command("save --packets")
    live.wait(r"usage: save FILE \[--force\] \[--packets\]")
    for name, recorder in ("plain.rec", plain), ("asked.rec", asked):
        wait_for(lambda: "afterwards" in user.run("events", "--from", name, status=None).stdout)
        recorder.stop()
    assert "passwords" not in plain.stderr

    for name, kept in ("asked", True), ("saved", True), ("plain", False), ("bare", False):
        replay = dashboard("replay", user.home / f"{name}.rec", "--at", "end", until="replay$")
        replay.wait("Mika")
        assert ("Packets" in replay.text()) == kept
        if kept:
            replay.press("7")
            replay.wait("hunter2")


def test_other_roles_are_refused(user, stranger, game, dashboard):
    user.admit(stranger, "mo", "moderator")
    refusal = "--packets: only owners are sent packets"
    assert refusal in stranger.run("record", "x.rec", "--packets", "--seconds", 1, status=4).stderr
    screen = dashboard(who=stranger)
    screen.wait("Mika")
    screen.command("save ~/x.rec --packets")
    screen.wait(refusal)
    assert not (stranger.home / "x.rec").exists()
