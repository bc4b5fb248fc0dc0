"""How a command typed after the colon is parsed."""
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


def test_a_name_that_could_include_part_of_the_reason_is_refused_unless_quoted(game, dashboard):
    game.peers("Ash", "Ash Birch", "Ash Gone", "Big Bob")
    game.do("leave 6")
    screen = dashboard()
    for line, shown in [("kick Ash Birch", r"ambiguous(.|\n)*id:4(.|\n)*id:5"),
                        ("kick Ash Gone too far", r"ambiguous(.|\n)*id:4(.|\n)*id:6"),
                        ("kick Big Bob spam", "a name with a space needs quotes"),
                        ('kick "Ash" Birch', r'Kick Ash \(id 4\), "Birch"'),
                        ('kick Ash "Birch"', r'Kick Ash \(id 4\), "Birch"'),
                        ('kick "Ash Birch"', r"Kick Ash Birch \(id 5\) in")]:
        screen.command(line)
        screen.wait(shown)
        screen.press("Escape")
        screen.wait_gone(shown)


def test_an_exact_name_wins_over_one_that_differs_in_case(game, dashboard):
    game.peers("mika")
    screen = dashboard()
    for line, shown in [("kick mika", r"Kick mika \(id 4\)"), ("kick JUN", r"Kick Jun \(id 2\)"),
                        ("kick MIKA", r"could be Mika \(id 3\) or mika \(id 4\)")]:
        screen.command(line)
        screen.wait(shown)
        screen.press("Escape")
        screen.wait_gone(shown)
