"""`:view`, and what happens when a game or a macro has a built-in's name."""


def test_view_completes_and_suggests_and_gives_way(user, game, dashboard):
    user.write_profile("[command theme]\nrun = say macro $args\n")
    screen = dashboard()
    for typed, shown in [(":view ev\t\r", r"\[3 Events\]"), (":VIEW Ba\r", r"\[5 Bans\]"),
                         (":view recrods\r", 'did you mean "records"'),
                         (":view p\r", "name one of peers, records"),
                         (":theme it's dark\r", "sent: macro it's dark"),
                         ("::theme dark\r", "The theme is dark")]:
        screen.type(typed)
        screen.wait(shown)
    game.do("command view", "command mark", "event added")
    screen.press("3")
    screen.wait("added")
    for typed, shown in [(":view peers' hats\r", "sent: peers' hats"),
                         ("::vi\tpe\t\r", r"\[1 Peers\]"), (":mark x\r", "usage: mark")]:
        screen.type(typed)
        screen.wait(shown)
