"""Commands given at the dashboard, and the results that it shows."""
import signal

import pytest


def test_kick_by_key_with_a_reason(party, dashboard):
    screen = dashboard()
    screen.press("j", "K")
    screen.wait(rf"Kick Mika \(id {party.mika.id}\) in friday\?")
    screen.type("you're \"idle\"\ry")
    screen.wait(rf"^ kick Mika \(id {party.mika.id}\): done")
    assert party.mika.wait_json(event="closed", reason="Kicked")["text"] == "you're \"idle\""


def test_kick_by_command_asks_too(party, dashboard):
    screen = dashboard()
    screen.command("kick Mika too loud")
    screen.wait(r'Kick Mika \(id \d+\), "too loud", in friday\?')
    screen.press("Tab", "Enter")
    assert party.mika.wait_json(event="closed", reason="Kicked")["text"] == "too loud"


def test_resync_by_key_and_by_command(party, dashboard):
    screen = dashboard()
    screen.press("j", "R")
    screen.wait(r"^ resync Mika \(id \d+\): done")
    party.mika.wait_json(event="resynced")
    screen.command("resync Ana")
    screen.wait(r"^ resync Ana \(id \d+\): done")


def test_difficulty_by_key_and_by_command(party, dashboard):
    screen = dashboard()
    screen.press("D")
    screen.wait(r"> 2  normal  \(now\)")
    screen.press("j", "Enter")
    screen.wait("^ set difficulty hard: done")
    screen.wait(r"^ difficulty (normal → hard \(next room\)|hard)")
    screen.command("difficulty off")
    screen.wait("^ set difficulty off: done")
    screen.command("difficulty brutal")
    screen.wait('must be off, normal or hard, not "brutal"')


def test_friendly_fire_by_key_and_by_command(party, dashboard):
    screen = dashboard()
    screen.press("F", "Enter")
    screen.wait("   friendly fire on ")
    party.mika.wait_json(event="setting", key="friendly_fire", value=True)
    screen.command("friendly-fire off")
    screen.wait("   friendly fire off ")
    screen.command("friendly-fire")
    screen.wait("^ friendly_fire is off$")


def test_a_kick_whose_target_leaves_hits_nobody(user, party, dashboard):
    screen = dashboard()
    screen.command("kick Mika")
    screen.wait("Reason:")
    party.mika.stop()
    screen.wait("This peer has left")
    newcomer = user.bot(party.relay, "Mika")
    screen.press("Enter", "y")
    screen.wait(r"^ kick Mika \(id \d+\): refused: .*left")
    assert user.peer("Mika")["id"] == newcomer.id


@pytest.mark.parametrize("keys", [("Enter", "Enter"), ("Enter", "n"), ("y", "Escape")])
def test_a_kick_defaults_to_no(user, game, dashboard, keys):
    screen = dashboard()
    screen.press("j", "F9", *keys)
    screen.wait(r"kick Jun \(id 2\): cancelled")
    assert user.peer("Jun")


def test_kicking_the_host_warns_and_then_works(game, dashboard):
    screen = dashboard()
    screen.press("K")
    screen.wait("This is the host")
    screen.click("Yes")
    screen.wait(r"^ kick Ana \(id 1\): done")


def test_a_name_that_is_not_one_peer_is_not_offered_for_kicking(game, dashboard):
    game.peers("Jun")
    screen = dashboard()
    screen.command("kick Jun")
    screen.wait(r'Not sent: "Jun" could be Jun \(id 2\) or Jun \(id 4\)')
    screen.command("kick Nobody")
    screen.wait('Not sent: no peer in the session is "Nobody"')


def test_a_result_is_shown_only_when_it_comes(game, dashboard):
    screen = dashboard()
    screen.press("R")
    screen.wait(r"^ resync Ana \(id 1\): halfway\.\.\.$")
    game.do("answer")
    screen.wait(r"^ resync Ana \(id 1\): done: converged$")
    screen.command("say hello")
    screen.wait("^ say hello: sent: hello$")


def test_a_lost_answer_is_unknown(game, dashboard):
    screen = dashboard()
    screen.press("R")
    screen.wait("halfway")
    game.process.stop(signal.SIGKILL)
    screen.wait(r"^ resync Ana \(id 1\): unknown")


def test_the_sessions_reasons_are_shown(game, dashboard):
    screen = dashboard()
    screen.press("F")
    screen.wait("friendly_fire is read-only: the host chose it")
    screen.command("fly")
    screen.wait("refused: fly is not available: this game has no sky")


def test_readonly_sends_nothing(user, game, dashboard):
    screen = dashboard("--readonly", until="read-only  ● live")
    for keys in ("K", "R", "D", ":kick Jun\r"):
        screen.type(keys)
        screen.wait("Not sent: this console is read-only")
        screen.press("Escape")
        screen.wait_gone("Not sent")
    assert "Kick" not in screen.text()
    assert not [event for event in user.events() if " ran " in event["text"]]


def test_a_command_while_paused_acts_on_the_live_session(game, dashboard):
    screen = dashboard()
    screen.press("j", "Space", "K")
    screen.wait("this acts on the live session")
    screen.press("Enter", "y")
    screen.wait(r"^ kick Jun \(id 2\), in the present: done")
    screen.wait_rows(1, 2, 3)
    screen.press("Space")
    screen.wait_rows(1, 3)


def test_completion_and_history(game, dashboard):
    game.peers("Big Bob", "Twin", "Twin")
    screen = dashboard()
    screen.press(":")
    for typed, completed in [("ki\tb\t", 'kick "Big Bob"'), ('kick "Big \t', 'kick "Big Bob"'),
                             ("resync tw\t\t", "resync id:6"), ("run ec\t", "run echo"),
                             ("fri\ton\t", "friendly-fire on"),
                             ("set d\th\t", "set difficulty hard")]:
        screen.press("C-u")
        screen.type(typed)
        screen.wait(f"^ :{completed}$")
    screen.press("Enter")
    screen.wait("^ set difficulty hard: done")
    screen.type(":draft")
    screen.press("Up")
    screen.wait("^ :set difficulty hard$")
    screen.press("Down")
    screen.wait("^ :draft$")


def test_macros_by_key_and_by_name(user, game, dashboard):
    user.write_profile('[command afk]\nrun = kick $peer "Idle; come back"\nkey = R\n'
                       "[command greet]\nrun = echo $1 $peer\n")
    screen = dashboard()
    screen.press("j")
    screen.command("greet hello")
    screen.wait(r"done: \[hello\] \[id:2\]")
    assert "R Resync" not in screen.text()
    screen.press("R")
    screen.wait(r'Kick Jun \(id 2\), "Idle; come back", in game\?')
    screen.press("y")
    game.process.wait_output(r"kicked 2 \[Idle; come back\]")


def test_keys_can_be_rebound(user, game, dashboard):
    user.write_profile("[keys]\nkick = x, Ctrl+K\ndown = q\n")
    screen = dashboard()
    screen.wait("x Kick .* F10 Quit$")
    screen.press("K", "q", "C-k")
    screen.wait(r"Kick Jun \(id 2\) in game\?")
