"""A command does what the admin meant, or is refused with unambiguous alternatives."""
from datetime import datetime, timedelta

import pytest

import adminlink as link
from enetends import Player
from harness import wait_for
from scripted import ScriptedGame


@pytest.fixture
def game(user):
    return ScriptedGame(user)


def names(user):
    return [peer["name"] for peer in user.json("peers")]


def length(ban):
    return datetime.fromisoformat(ban["expires"]) - datetime.fromisoformat(ban["created"])


def test_a_ban_of_3_capital_m_is_refused_and_longer_units_work(user, game):
    game.peers("Mika", "Jun", "Theo")
    refusal = user.run("ban", "Mika", "3M", status=2).stderr
    assert "3m for minutes" in refusal and "3mo for months" in refusal and user.peer("Mika")
    assert "3mo" in user.run("invite", "x", "--role", "viewer", "--expires", "3M", status=2).stderr
    for name, duration in ("Mika", "1mo"), ("Jun", "1y"), ("Theo", "1d12h"):
        user.run("ban", name, duration)
    assert [length(ban) / timedelta(days=1) for ban in user.json("bans")] == [30, 365, 1.5]


def test_a_duration_with_a_space_in_it_does_not_become_the_reason(user, game):
    game.peers("Mika")
    for words in ("1d", "12h"), ("1d", "12h", "spam"), ("1h", "30m"):
        assert "1d12h" in user.run("ban", "Mika", *words, status=2).stderr
    user.run("ban", "Mika", "1d", "3", "warnings")
    assert user.json("bans")[0]["reason"] == "3 warnings"


def test_a_second_ban_changes_the_first_and_one_unban_lifts_it(user, game):
    game.peers("Mika")
    user.run("ban", "Mika", "forever", "Cheating")
    game.peers("Mika")
    assert "ban 1 is changed: it lasted forever" in user.run("ban", "Mika", "2h").stdout
    game.process.stop()
    game = ScriptedGame(user)
    ban, = user.json("bans")
    assert (ban["id"], ban["reason"], length(ban)) == (1, "Cheating", timedelta(hours=2))
    assert user.run("unban", 1).stdout == "ban 1 is lifted\n"
    game.peers("Mika")
    assert names(user) == ["Mika"]


def test_two_bans_at_once_are_one(user, game):
    game.peers("Mika")
    console = link.Console(game.admin, link.key_of(user)).attach()
    console.send(*(console.run_message("ban", "Mika", "1h", reason) for reason in "ab"))
    assert [console.expect(link.RESULT)[1] for _ in range(2)] == [link.DONE] * 2
    assert [ban["reason"] for ban in user.json("bans")] == ["b"]


def test_an_unban_names_the_ban_that_still_keeps_the_address_out(user, game):
    game.peers("Mika", "Her brother")
    user.run("ban", "Mika", "forever")
    assert "ban 1 still keeps that address out forever" in user.run("ban", "id:2", "1h").stdout
    assert "lifted, but ban 2 still keeps that address out until" in user.run("unban", 1).stdout
    assert user.run("unban", "her BROTHER").stdout == "ban 2 is lifted\n"


def test_an_unban_names_the_ban_that_still_keeps_the_account_out(user, game):
    with Player(game.address, channels=2) as player:
        wait_for(lambda: user.json("peers"))
        game.peers("Mika")
        game.do("account 1 m-77", "account 2 m-77")
        user.run("ban", "id:1", "1h")
        player.wait_closed()
    user.run("ban", "id:2", "2h")
    assert "ban 2 still keeps that account out" in user.run("unban", 1).stdout


@pytest.mark.parametrize("command, rest", [("kick", ""), ("kick", " go away"), ("ban", " 1h rude")])
def test_a_name_that_runs_on_into_the_reason_is_refused(user, game, command, rest):
    game.peers("Ash", "Ash Birch")
    refusal = user.run(command, "Ash", "birch", *rest.split(), status=1).stderr
    assert f"{command} id:1 birch{rest};" in refusal and f"{command} id:2{rest}\n" in refusal
    assert names(user) == ["Ash", "Ash Birch"]
    user.run(command, "Ash Birch", *rest.split())
    assert names(user) == ["Ash"]


def test_a_kick_whose_whole_reason_is_another_peer_is_refused(user, game):
    game.peers("Ash", "Birch", "Jun Oak")
    refusal = user.run("kick", "Ash", "birch", status=1).stderr
    assert "kick id:1 birch;" in refusal and "kick id:2\n" in refusal
    assert "kick id:3\n" in user.run("kick", "Ash", "Jun", "Oak", status=1).stderr
    assert names(user) == ["Ash", "Birch", "Jun Oak"]
    user.run("kick", "Ash", "Birch", "asked")
    user.run("kick", "id:2", "Jun", "Oak")
    assert names(user) == ["Jun Oak"]


def test_nor_is_the_other_kicked_when_the_one_meant_has_just_left(user, game):
    game.peers("Ash", "Ash Birch", "Jun Oak")
    game.do("leave 2")
    assert "ambiguous" in user.run("kick", "Ash", "Birch", status=1).stderr
    assert "needs quotes" in user.run("kick", "Jun", "Oak", status=1).stderr
    user.run("kick", "name:Ash", "Birch")
    assert "kicked 1 [Birch]" in game.process.stdout


def test_a_name_is_found_in_any_case_but_an_exact_one_comes_first(user, game):
    game.peers("ÉLODIE", "Дмитрий", "ash", "Ash")
    user.run("kick", "élodie")
    user.run("kick", "name:ДМИТРИЙ")
    assert "could be 2 peers" in user.run("kick", "ASH", status=1).stderr
    user.run("kick", "ash")
    user.run("kick", "ash", status=1)
    assert names(user) == ["Ash"]
    assert "had left" in user.run("ban", "Élodie", "1h").stdout


@pytest.mark.parametrize("earlier", [
    ["peer Ana", "account 1 a-1", "leave 1", "peer Renamed", "account 2 a-1"],
    ["peer Twin", "account 1 a-1", "peer Ana", "account 2 a-1"],
    ["peer Ana", "leave 1", "peer Ana"],
    ["peer Ana", "host 1", "leave 1", "peer Renamed"],
    ["peer Sharer", "peer Ana", "connecting 2"]])
def test_a_ban_that_would_fall_on_the_host_needs_force(user, game, earlier):
    game.do(*earlier, "host 2")
    refusal = user.run("ban", "id:1", "1h", status=1).stderr
    assert "(id:2), who is the host" in refusal and "--force" in refusal
    assert user.json("bans") == [] and "kicked" not in game.process.stdout
    user.run("ban", "id:1", "1h", "--force")


def test_a_host_who_shares_a_banned_address_stays_when_it_logs_in(user, game):
    game.peers("Ana", "Mika")
    game.do("host 1")
    user.run("ban", "Mika", "1h")
    game.do("account 1 a-1")
    assert names(user) == ["Ana"]
