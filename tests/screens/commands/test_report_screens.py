"""A desync report opens side by side from its events, its peer and `:reports`."""
from desync_reports import difference, write_report
from harness import wait_for

SIDE_BY_SIDE = r"Player \d+ +max_hp +120 +\| +127"


def open_event(screen, kind):
    screen.type(f"3/\x15kind={kind}\r")
    screen.wait(rf"^> .* {kind} ")
    screen.press("Enter")
    screen.wait(SIDE_BY_SIDE)


def test_a_divergence_opens_from_its_peer_and_its_events_and_in_a_replay(user, dashboard):
    relay = user.relay()
    screen = dashboard(size=(80, 24), env={"NO_COLOR": "1", "LANG": "C", "LC_ALL": "C"})
    user.bot(relay, "Mika", "--drift-after", 0)
    screen.wait("wrote the desync report")
    [row] = user.json("reports")
    screen.press("Down", "Enter")
    screen.wait("Enter Difference")
    screen.press("Enter")
    screen.wait(SIDE_BY_SIDE)
    screen.wait(f"id +{row['id']}")
    screen.press("Escape")
    screen.wait("Enter Difference")
    screen.command(f"save {user.home}/saved.ptrec")
    screen.wait("Saved")
    for kind in ("report", "diverged"):
        open_event(screen, kind)
        screen.wait(f"id +{row['id']}")
        screen.wait("Resume")

    replay = dashboard("replay", user.home / "saved.ptrec", "--at", "end", until="Mika")
    open_event(replay, "diverged")
    replay.wait("not in a recording")


def test_the_list_opens_a_report_that_scrolls_and_is_copied(user, dashboard):
    folder = user.home / "reports"
    long = "word " * 12
    write_report(folder, 0, "Ana", partial=True, why_partial="it is long",
                 differences=[difference(1, "note", long + "a", long + "b"),
                              *(difference(2, f"f{n}", n, -n) for n in range(1, 32))],
                 one_sided=[{"record": 5, "type": "Chest", "only": "there"}])
    for minute in range(1, 40):
        write_report(folder, minute)
    relay = user.relay("--desync-dir", folder)
    screen = dashboard(size=(80, 24))
    screen.command("reports")
    screen.wait("40 desync reports, newest first")
    screen.press("End")
    screen.wait("^ > .*Ana diverged")
    screen.press("Enter")
    screen.wait("PARTIAL: more may differ, because it is long")
    screen.wait(r"word a +.*word b")
    screen.press("End")
    screen.wait(r"Chest 5 +had withdrawn it +> ")
    screen.tmux("set-option", "-s", "set-clipboard", "on")
    screen.press("y")
    copied = wait_for(lambda: screen.tmux("show-buffer", check=False), screen.text)
    assert f"{long}a  |  {long}b" in copied and "-31" in copied
    screen.press("Escape")
    screen.wait("^ > .*Ana diverged")
    screen.command("reports gone")
    screen.wait('there is no desync report "gone"')
    relay.stop()
    screen.wait("is not\\s+running")
    screen.command("reports")
    screen.wait("it is not\\s+connected")
