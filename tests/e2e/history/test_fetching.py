"""A session's own history, from the command line and on the wire."""
import csv
import json
import random
import struct
import time
import zlib

import cbor2

from adminlink import (CLOSE_PROTOCOL, PEER, STATUS, SYNCED, T_PEERS, T_RECORDS, WELCOME, Console,
                       FakeSession, decode_all, key_of)
from badlink import BadLink
from harness import User, free_port, wait_for
from scripted import ScriptedGame

FETCH, CANCEL, PIECE = 80, 81, 32
END_OF_TIME = 2**62


def fetch_piece(console, number, request):
    """Returns the unpacked bytes of one piece, as docs/spec/protocol.md describes it."""
    console.send([FETCH, {0: number, 3: END_OF_TIME, **request}])
    stored = b""
    while True:
        part = console.expect(PIECE)
        stored += part[1] if part[0] == number else b""
        if part[0] == number and len(stored) == part[2]:
            break
    unpacked = b""
    while stored:
        end = 40 + struct.unpack_from("<I", stored, 28)[0]
        unpacked, stored = unpacked + zlib.decompress(stored[40:end]), stored[end:]
    return unpacked


def test_what_happened_is_there_for_a_console_that_comes_later(user, tmp_path):
    relay = user.relay()
    guest = User(tmp_path / "guest")
    user.admit(guest, "vic", "viewer")
    mika = user.bot(relay, "Mika")
    wait_for(lambda: "Mika" in user.run("peers", "--at", "0s", status=None).stdout)
    then = wait_for(lambda: [row for row in user.json("series", "mika", "rtt", "Player.hp")
                             if row["Player.hp"] is not None])[0]["time"]
    user.run("ban", "Mika", "1h", "testing", "--force")
    wait_for(lambda: user.json("peers", "--at", "0s") == [] and user.json("bans", "--at", "end"))

    assert [(peer["name"], peer["address"][:9]) for peer in user.json("peers", "--at", then)] == \
        [("Mika", "127.0.0.1")]
    assert user.json("bans", "--at", then) == []
    assert guest.json("peers", "--at", then)[0]["address"] is None
    status = guest.json("status", "--at", then)
    assert (status["peers"], status["admin"], status["role"]) == (1, "vic", "viewer")
    assert [row["name"] for row in user.json("admins", "--at", then)][-1] == "vic"
    assert user.json("traffic", "--at", then)
    events = user.events("--at", "end")
    assert "testing" in json.dumps(events) and events == user.events()[:len(events)]
    assert "testing" not in json.dumps(user.events("--at", then))

    player = next(one for one in user.json("records", "--at", then) if one["owner"] == mika.id)
    record, so_far = f"record:{player['id']}", ("--until", "end")
    rows = user.json("series", record, "hp,position.x", "--since", then, *so_far)
    assert (rows[0]["time"], rows[0]["hp"]) == (then, player["fields"]["hp"])
    lines = user.run("series", mika.id, "name", "rtt_ms", "--csv", "--since", "2h", *so_far).stdout
    assert next(csv.reader(lines.splitlines())) == ["time", "name", "rtt_ms"]
    changes = user.run("series", "Mika", "name", "--changes", *so_far).stdout
    assert changes.split()[::4] == ["TIME", "Mika"] and changes.count("\n") == 2

    assert "saved" in user.run("record", "cut.rec", "--since", then).stderr
    assert user.json("peers", "--from", "cut.rec", "--at", "start") == \
        user.json("peers", "--at", then)
    assert user.json("series", record, "hp,position.x", "--from", "cut.rec") == rows
    assert "--force" in user.run("record", "cut.rec", "--since", "1h", status=2).stderr
    user.run("record", "cut.rec", "--since", then, "--until", then, "--force", "--hide-addresses")
    assert user.json("peers", "--from", "cut.rec")[0]["address"] is None

    for who, sees in ((user, True), (guest, False)):
        console = Console(relay.admin, key_of(who)).attach()
        for number, request in enumerate(({}, {5: 1000}, {6: 1 << 6, 10: True}, {6: 1 << 8}), 1):
            unpacked = fetch_piece(console, number, request)
            assert decode_all(unpacked) and (b"127.0.0.1" in unpacked) == sees, request

    for args, status, cause in [
            (("peers", "--at", "-1h"), 2, "outside the session's history, which runs from"),
            (("peers", "--at", "noon"), 2, "a time is like"),
            (("record", "x.rec", "--since", "+1h", "--until", "+1s"), 2, "--since: +1h is outside"),
            (("record", "x.rec", "--until", "end"), 2, "--until needs --since"),
            (("record", "x.rec", "--since", "1s", "--until", "9s"), 2, "is before --since"),
            (("series", "Nobody", "rtt", *so_far), 1, 'there was no peer "Nobody"'),
            (("series", "Mika", "rt"), 2, "unknown column"),
            (("series", "record:x", "hp"), 2, "a record is like"),
            (("series", record, "mana", *so_far), 2, "has no field mana; it has")]:
        assert cause in user.run(*args, status=status).stderr
    assert not (user.home / "x.rec").exists()


def write_past(user, first_ms, moments):
    """Leaves a ring as an earlier run would. Each moment is a large keyframe, in which Mika's
    round trip is the moment's number."""
    folder = user.home / ".local/state/peertop/local-test/history"
    for private in (folder.parent.parent, folder.parent, folder):
        private.mkdir(0o700, parents=True, exist_ok=True)
    noise = random.Random(1)
    data = b"\x89PTREC\r\n\1\0\0\0"
    for number in range(moments):
        time_ms = first_ms + number * 1000
        padding = {f"pad{i}": noise.randbytes(10).hex().ljust(500) for i in range(60)}
        messages = b"".join(map(cbor2.dumps, [
            [WELCOME, {0: "local-test", 1: 5, 3: 3}], [STATUS, {0: time_ms}],
            [PEER, {0: 1, 2: "Mika", 7: number, 14: padding}], [SYNCED, {0: T_PEERS}]]))
        packed = zlib.compress(messages)
        header = struct.pack("<4sIqqIII", b"PTBK", 1, time_ms, time_ms, len(messages), len(packed),
                             zlib.crc32(packed))
        data += header + struct.pack("<I", zlib.crc32(header)) + packed
    (folder / f"00000001-{first_ms}.rec").write_bytes(data)


def test_a_fetch_outlasts_a_restart_and_a_gap_is_named(user):
    write_past(user, int(time.time() - 3600) * 1000, 200)
    admin = f"127.0.0.1:{free_port()}"
    relay = user.relay("--admin", admin)
    with BadLink(admin) as link:
        link.passes_up = lambda _: len(link.carried) < 100000  # in the second of three pieces
        series = user.start("series", "Mika", "rtt", "--json", "--until", "30m", "-s", link.address,
                            "--timeout", 60)
        wait_for(lambda: len(link.carried) >= 100000)
        relay.stop()
        assert series.popen.poll() is None
        user.relay("--admin", admin)
        link.passes_up = lambda _: True
        assert series.wait() == 0
    assert [row["rtt"] for row in json.loads(series.stdout)] == list(range(200))
    in_gap = user.run("peers", "--at", "30m", "--json")
    assert "this is how it was before" in in_gap.stderr
    assert json.loads(in_gap.stdout)[0]["rtt_ms"] == 199


def test_history_gets_a_share_of_a_link_that_live_traffic_fills(user):
    write_past(user, int(time.time() - 3600) * 1000, 60)
    game = ScriptedGame(user, "local-test")
    game.do("history 0", "churn 5000")
    with BadLink(game.admin, delay=0.01) as link:
        console = Console(link.address, key_of(user)).attach(T_RECORDS)
        console.send([FETCH, {0: 1, 3: int(time.time() - 60) * 1000}])
        deadline, parts = time.monotonic() + 30, []
        while not parts or 5 not in parts[-1][1]:
            assert time.monotonic() < deadline
            kind, fields = console.read()
            parts += [(console.received, fields)] * (kind == PIECE)
    size = parts[0][1][2]
    assert size > 40000 and parts[-1][0] - parts[0][0] < 6 * size


def test_a_cancel_frees_its_place_and_a_fifth_request_closes_the_link(user):
    relay = user.relay()
    console = Console(relay.admin, key_of(user)).attach()
    asked = [[FETCH, {0: number, 3: END_OF_TIME}] for number in range(1, 6)]
    console.send(*asked[:4], [CANCEL, {0: 2}], asked[4])
    assert {console.expect(PIECE)[0] for _ in range(4)} == {1, 3, 4, 5}
    console.send(*asked)
    assert console.close_code() == CLOSE_PROTOCOL


def test_history_that_is_off_is_said_at_once(user):
    user.relay("--history", "off")
    for args in (("peers", "--at", "1m"), ("series", "Mika", "rtt"),
                 ("record", "x.rec", "--since", "1h")):
        assert "keeps no history: it is turned off" in user.run(*args, status=1).stderr


def test_an_older_session_is_not_asked(user):
    session = FakeSession(user)
    command = user.start("peers", "--at", "1m")
    session.accept()
    session.finish_sync()
    assert command.wait() == 1 and "from an older release" in command.stderr


def test_values_from_a_thinned_history_come_with_a_warning(user):
    game = ScriptedGame(user)
    game.do("history 0", "peer Mika", "records 4500")
    wait_for(lambda: len(user.json("records", "--at", "0s")) == 4500)

    def thinned_moment():
        game.do("churn 4500")
        then = user.json("series", "Mika", "rtt")[-1]["time"]
        return "records every" in user.run("status", "--at", then).stdout and then

    then = wait_for(thinned_moment)
    assert "so rows may be older" in user.run("records", "--at", then).stderr
    first = user.json("records", "--at", then)[0]["id"]
    assert user.run("series", f"record:{first}", "hp").stderr.count("an older value") == 1
    assert "is thinned" in user.run("find", "hp=-1").stderr
    assert user.run("series", "Mika", "rtt").stderr == ""
