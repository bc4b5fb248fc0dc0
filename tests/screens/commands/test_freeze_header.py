"""Freezing from the dashboard, and how the header tells that from a paused view."""


def test_a_frozen_game_and_a_paused_view_are_told_apart(user, party, dashboard):
    screen = dashboard(size=(80, 24), env={"NO_COLOR": "1", "LANG": "C", "LC_ALL": "C"})
    screen.command("freeze the chest")
    screen.wait(r'Freeze the game, "the chest", in friday\?')
    assert user.json("status")["frozen"] is None
    screen.press("y")
    screen.wait(r"GAME FROZEN \d:\d\d left .*live$")
    screen.wait(r"Frozen by \S+: the chest")
    screen.command("step 2")
    screen.wait("2 ticks ran")
    assert "TROUBLE" not in screen.text()

    screen.press("Space")
    screen.wait(r"GAME FROZEN .*= paused$")
    screen.wait("PAUSED at .* The game is frozen")
    user.run("unfreeze")
    screen.wait(r"GAME FROZEN .*game running now  = paused$")
    screen.press("Space")
    screen.wait(r"Serving .*live$")
    screen.press("Space")
    screen.wait("paused$")
    user.run("freeze")
    screen.wait(r"Serving .*game frozen now  = paused$")


def test_a_macro_keeps_its_name(user, game, dashboard):
    user.write_profile("[command step]\nrun = echo mine\n")
    screen = dashboard()
    screen.command("step")
    screen.wait(r"\[mine\]")
