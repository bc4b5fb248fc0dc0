"""The Joins view, the report of a divergence, and the banner for a simulated link."""


def test_joins_shows_each_attempt_once_with_its_cause_and_advice(user, dashboard):
    relay = user.relay("--build", "1.4.2")
    user.bot(relay, "Ana", "--build", "1.4.2")
    user.bot(relay, "Jun", "--build", "1.4.2").stop()
    screen = dashboard(size=(80, 24))
    screen.press("4")
    screen.wait(r"Jun .*admitted .* Left")
    user.start("bot", "--connect", relay.address, "--name", "Theo", "--build", "1.4.1").wait()
    screen.wait(r"^> .*Theo .*hello .* s +VersionMismatch")
    screen.wait(r"Ana .*admitted .* s +still here")
    table, pane = screen.text().split("What happened")
    assert table.count("Jun") == 1
    refusal, = (event for event in user.events() if event["kind"] == "refused")
    advice = refusal["details"]["advice"]
    assert "1.4.1" in pane and "1.4.2" in pane and advice[:40] in pane


def test_a_divergence_names_its_field(user, dashboard):
    relay = user.relay()
    user.bot(relay, "Ana")
    user.bot(relay, "Mika", "--drift-after", 1)
    screen = dashboard()
    screen.wait(r"Mika diverged on Player \d+: max_hp is 120 here, \d+ there")
    screen.press("Down", "Enter")
    screen.wait(r"differs .*max_hp")


def test_a_simulated_link_is_marked_until_it_is_undone(user, dashboard):
    relay = user.relay()
    user.bot(relay, "Ana")
    screen = dashboard(size=(80, 24))
    screen.wait("Ana")
    screen.command("simulate Ana --latency 120 --loss=5")
    screen.wait(r"SIMULATED: Ana has 120 ms of latency, 5% loss")
    screen.wait(r"\[SIM\] Ana")
    screen.command("simulate Ana --latency")
    screen.wait("--latency needs a value")
    screen.command("simulate id:1")
    screen.wait_gone("SIM")
