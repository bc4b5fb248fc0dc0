"""What a line typed after the colon is taken to mean."""
from harness import free_port


def test_a_reason_needs_no_quoting(game, dashboard):
    screen = dashboard()
    screen.command("kick Mika don't  do \"that\" :'(")
    screen.wait(r"Kick Mika \(id 3\)")
    screen.press("y")
    game.process.wait_output(r"""kicked 3 \[don't  do "that" :'\(\]""")


def test_a_macro_keeps_its_force_out_of_the_reason(user, game):
    user.write_profile("[command out]\nrun = kick $peer --force time's up :'(\n"
                       "[command plain]\nrun = kick $peer $args\n")
    assert "--force" in user.run("run", "--", "plain", "Ana", "--force", status=1).stderr
    user.run("run", "out", "Ana")
    assert "kicked 1 [time's up :'(]" in game.process.stdout


def test_a_usage_that_only_starts_like_peer_takes_no_peer(user, dashboard):
    (user.home / "own.ini").write_text(
        "[game]\nname = own\n[packet Cap]\nfrom = server\ntype = u8 is 1\n"
        "[command cap]\nusage = PEERS\ndestructive = yes\nsend players = Cap\n")
    user.gateway(f"127.0.0.1:{free_port()}", "--game", user.home / "own.ini")
    screen = dashboard()
    screen.command("cap 4")
    screen.wait(r"Cap 4 in \S+\?")


def test_completion_folds_case_in_every_script(game, dashboard):
    game.peers("ÉLODIE", "Σοφία")
    screen = dashboard()
    screen.type(":kick élo\t")
    screen.wait("^ :kick ÉLODIE$")
    screen.type("\x17σΟ\t")
    screen.wait("^ :kick Σοφία$")
