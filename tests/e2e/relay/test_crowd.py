"""A relay with many players, and the crowd of bots that fills it."""
from harness import wait_for


def observers(user):
    """For each player's slot, the slots that observe its record."""
    slot_of = {peer["id"]: peer["slot"] for peer in user.json("peers")}
    return {slot_of.get(record["owner"]): {slot_of.get(peer) for peer in record["observers"]}
            for record in user.json("records") if record["type"] == "Player"}


def parties(players, size):
    return {slot: {other for other in range(players) if other // size == slot // size}
            for slot in range(players)}


def wait_in_sync(user, players):
    wait_for(lambda: [peer["sync"] for peer in user.json("peers")] == ["ok"] * players, "sync")


def test_a_crowd_plays_in_parties_without_streams_and_leaves(user):
    relay = user.relay("--max-peers", 130)
    bots = user.start("bot", "--connect", relay.address, "--count", 130, "--rate", 10)
    wait_in_sync(user, 130)
    assert observers(user) == parties(130, 4)
    assert not any("requests_in" in peer["details"] for peer in user.json("peers"))
    assert "converged" in user.run("resync", "bot-100").stdout
    assert bots.stop() == 0
    assert "closed" not in bots.stdout
    wait_for(lambda: user.json("peers") == [])


def test_a_crowd_uses_streams_if_it_is_told_to(user):
    relay = user.relay("--max-peers", 65)
    user.start("bot", "--connect", relay.address, "--count", 65, "--rate", 5, "--streams=on")
    wait_for(lambda: sum("requests_in" in peer["details"] for peer in user.json("peers")) == 65)


def test_the_flags_say_when_parties_form_and_how_large(user):
    relay = user.relay("--max-peers", 5, "--parties-above", 4, "--party-size", 3)
    user.start("bot", "--connect", relay.address, "--count", 4)
    wait_in_sync(user, 4)
    assert observers(user) == parties(4, 4)
    user.bot(relay, "Fifth")
    wait_for(lambda: observers(user) == parties(5, 3), lambda: observers(user))
    relay.wait_output("with more than 4 players, each observes only its party of 3")
