"""Pastes, keys that are not bound, and terminals that differ from their TERM."""
import os
import re
import signal
import subprocess
import time

import pytest

from harness import wait_for

START = "\x1b[200~"
DIRECT = r"""
direct|24-bit colour,
    RGB, colors#0x1000000, pairs#0x10000, CO#8, ccc@, initc@,
    setaf=\E[%?%p1%{8}%<%t3%p1%d%e38;2;%p1%{65536}%/%d;%p1%{256}%/%{255}%&%d;%p1%{255}%&%d%;m,
    setab=\E[%?%p1%{8}%<%t4%p1%d%e48;2;%p1%{65536}%/%d;%p1%{256}%/%{255}%&%d;%p1%{255}%&%d%;m,
    use=xterm-256color,
"""


def paste(screen, text):
    """Pastes as a terminal does: bracketed only if the program has turned that mode on."""
    (screen.folder / "clipboard").write_text(text)
    screen.tmux("load-buffer", screen.folder / "clipboard", ";", "paste-buffer", "-p")


def expect_nothing_happened(game, screen):
    screen.press("j")
    screen.wait_selected(2)
    assert not re.search("Confirm|PAUSED|kick", screen.text())
    assert "kicked" not in game.process.stdout


@pytest.mark.parametrize("text", ["Kept asking\nyes he did\n", "q\x03\x1a\x1c\x1b[B:quit\n",
                                  "Kick\ny\n" * 50000], ids=["chat", "controls", "large"])
def test_a_paste_with_no_open_line_does_nothing(game, dashboard, text):
    screen = dashboard()
    paste(screen, text)
    screen.wait("Nothing was pasted")
    expect_nothing_happened(game, screen)


def test_a_paste_goes_into_the_open_line_and_submits_nothing(game, dashboard):
    screen = dashboard()
    screen.type(":")
    paste(screen, "say\tdéjà\nvu\n")
    screen.type("!")
    screen.wait("^ :say déjà vu!$")
    screen.press("Escape")
    screen.wait_gone(":say")
    screen.type("/")
    paste(screen, "mika\n")
    screen.wait_rows(3)
    screen.wait("Enter Keep")


def test_a_paste_never_confirms_or_chooses(game, dashboard):
    screen = dashboard()
    screen.type("D")
    paste(screen, "3\n")
    screen.wait("Set difficulty")
    screen.press("Escape")
    screen.wait_gone("Set difficulty")
    screen.type("jK")
    paste(screen, "Kept asking\nyes he did\n")
    screen.wait("Reason: Kept asking yes he did")
    screen.type("\r")
    paste(screen, "y\t\n")
    screen.type("n")
    screen.wait("cancelled")
    assert "kicked" not in game.process.stdout and "normal" in screen.text()


def test_a_paste_that_does_not_fit_says_so(game, dashboard):
    screen = dashboard()
    screen.type(":")
    paste(screen, "say " + "é" * 5000)
    screen.wait(r"éé +\(line is full\)$")


def test_a_paste_that_pauses_is_still_a_paste_and_one_that_never_ends_frees_the_keys(game,
                                                                                     dashboard):
    screen = dashboard()
    screen.type(START + "it said: ")
    time.sleep(1.3)
    screen.type("Kept asking\ryes he did\r")
    time.sleep(1.3)
    expect_nothing_happened(game, screen)


@pytest.mark.parametrize("leave", ["q", "\x1a", signal.SIGTERM, signal.SIGTSTP, signal.SIGABRT])
def test_pastes_are_plain_again_after_the_dashboard(game, raw_dashboard, leave):
    terminal = raw_dashboard()
    if isinstance(leave, str):
        terminal.type(leave)
    else:
        os.kill(terminal.pid, leave)
    terminal.wait(r"\x1b\[\?2004h.*\x1b\[\?2004l")


def test_keys_that_are_not_bound_do_nothing(game, dashboard):
    screen = dashboard()
    for keys in ["\x1bq", "\x1bK", "\x1b\r", "\x1b\x1b[B", "\x1b[1;5B", "\x1b[21;2~", "\x1b[2$",
                 "\x1bO2P", "\x1b]11;rgb:1/2/3 qK\x07", "\x1bP>|quit\x1b\\", "\x1b[113;3u", "\x13"]:
        screen.type(keys)
    expect_nothing_happened(game, screen)


@pytest.mark.parametrize("name", ["xterm-256color", "linux", "vt100"])
def test_the_keys_of_other_terminals_work(game, dashboard, name):
    screen = dashboard(env={"TERM": name})
    for keys, row in [("\x1b[B", 2), ("\x1bOB", 3), ("\x1b[1~", 1), ("\x1b[F", 3), ("\x1b[7~", 1),
                      ("\x1b[6~", 3), ("\x1bOH", 1)]:
        screen.type(keys)
        screen.wait_selected(row)
    screen.type("\x1b[[A")
    screen.wait("Show or close this help")
    screen.type("\x1b[21~")
    assert screen.status() == 0


def test_a_direct_colour_terminal_gets_the_same_colours(user, game, dashboard):
    (user.home / "direct.src").write_text(DIRECT)
    subprocess.run(["tic", "-x", "-o", user.home / ".terminfo", user.home / "direct.src"],
                   check=True)
    user.write_profile("[colors]\nselected = bright-white on 236\n")
    screen = dashboard(env={"TERM": "direct"})
    screen.wait_selected(1)
    for colour in ("38;2;0;135;175mplayers", "38;2;255;255;255m", "48;2;48;48;48m", "[42m"):
        wait_for(lambda: colour in screen.text(styled=True), colour)
