"""`peertop tap --pcap`: capture files become recordings, or get an error that names the cause."""
import gzip
import struct

import pytest

from captures import LINKS, PORT, START, Connection, Datagram, in_order, pcap, pcapng

DAY = 86400
IPV6 = {"player": "2001:db8::7", "server": "2001:db8::1"}


def convert(user, capture, *flags, status=0, port=PORT):
    (user.home / "in.pcap").write_bytes(capture)
    return user.run("tap", "--port", port, "--game", "cube2", "--pcap", "in.pcap", "--record",
                    "out.rec", *flags, status=status).stderr


def refusal(user, capture, **options):
    said = convert(user, capture, status=2, **options)
    assert not (user.home / "out.rec").exists()
    return said


def peers(user, at="21:04:07"):
    return user.json("peers", "--from", "out.rec", "--at", at)


def events(user, *kinds):
    return [one for one in user.events("--from", "out.rec") if one["kind"] in kinds]


def story(user):
    return [(one["time"], one["kind"]) for one in events(user, "join", "chat", "leave", "gap")]


STORY = [("2026-03-01T21:04:00.101Z", "join"), ("2026-03-01T21:04:02.300Z", "chat"),
         ("2026-03-01T21:04:08.000Z", "leave")]


def test_a_capture_becomes_a_recording_on_its_own_clock(user):
    said = convert(user, pcap(Connection().play()))
    assert "recorded 2026-03-01T21:04:00.000Z to 2026-03-01T21:04:08" in said
    assert "packets themselves are not kept" in said and "warning" not in said
    assert sorted(path.name for path in user.home.iterdir()) == ["in.pcap", "out.rec"]
    assert story(user) == STORY and "hello" in events(user, "chat")[0]["text"]
    mika, = peers(user)
    assert (mika["name"], mika["address"], mika["rtt_ms"]) == ("Mika", "10.0.0.7:50000", 100)
    assert peers(user, "end") == []
    status = user.json("status", "--from", "out.rec", "--at", "21:04:07")
    assert (status["session"], status["uptime_s"]) == ("tap", 7)
    assert status["facts"]["tap"] == "watch-only"


@pytest.mark.parametrize("link", [name for name in LINKS if name != "wifi"])
@pytest.mark.parametrize("write, addresses", [(pcap, {}), (pcapng, IPV6)], ids=["v4", "ng-v6"])
def test_link_types_and_formats(user, link, write, addresses):
    convert(user, write(Connection(**addresses).play(), link))
    assert story(user) == STORY
    assert peers(user)[0]["address"] == ("[2001:db8::7]:50000" if addresses else "10.0.0.7:50000")


def test_a_capture_from_the_players_end_has_the_round_trip(user):
    convert(user, pcap(Connection(delays=(0, 0.03)).play()))
    assert [(peer["name"], peer["rtt_ms"]) for peer in peers(user)] == [("Mika", 60)]


def test_a_capture_may_begin_in_the_middle(user):
    convert(user, pcap(one for one in Connection().play() if one.time > 1.2))
    assert "already connected" in events(user, "join")[0]["text"]
    assert story(user)[1:] == STORY[1:]


def test_a_player_may_use_the_servers_port_number(user):
    convert(user, pcap(Connection(port=PORT).play()))
    assert story(user) == STORY and peers(user)[0]["address"] == f"10.0.0.7:{PORT}"


def test_connects_that_get_no_answer_are_recorded(user):
    link = Connection()
    for time in (0, 0.5, 1.5, 3.5):
        link.connect(time)
    convert(user, pcap(link.datagrams))
    assert "no answer" in events(user, "refused")[0]["text"]


def copied(datagrams, rename):
    """Adds each datagram as it looks on the server's side of a bridge or a NAT."""
    return in_order(datagrams, [
        Datagram(one.time + (1e-5 if one.destination[1] == PORT else -1e-5), rename(one.source),
                 rename(one.destination), one.data) for one in datagrams])


@pytest.mark.parametrize("hosts", [
    {}, {"10.0.0.1": "172.17.0.2"},
    {"10.0.0.1": "172.17.0.2", "10.0.0.7": "172.17.0.1", "10.0.0.8": "172.17.0.1"}],
    ids=["bridge", "nat", "masquerade"])
def test_copies_of_a_datagram_count_once(user, hosts):
    """The server's pings to the two players are the same bytes at the same time."""
    both = in_order(Connection(delays=(0.05, 0.001)).play(),
                    Connection("10.0.0.8", port=50001, slot=1, delays=(0.05, 0.001)).play("Ola"))
    convert(user, pcap(both))
    alone = peers(user), story(user)
    assert [(peer["name"], peer["rtt_ms"]) for peer in alone[0]] == [("Mika", 100), ("Ola", 100)]
    assert alone[0][0]["in_bytes_per_s"] > 0
    convert(user, pcap(copied(both, lambda end: (hosts.get(end[0], end[0]), end[1]))), "--force")
    assert (peers(user), story(user)) == alone


def test_two_servers_on_one_port_do_not_displace_each_others_players(user):
    other = Connection("10.0.0.8", "10.0.0.2", port=50001).play("Ola", start=1.1)
    convert(user, pcap(in_order(Connection().play(), other)))
    assert [peer["name"] for peer in peers(user)] == ["Mika", "Ola"]
    assert len(events(user, "join")) == 2


@pytest.mark.parametrize("addresses", [{}, IPV6], ids=["v4", "v6"])
def test_ip_fragments_are_joined_in_any_order(user, addresses):
    chat = "0123456789" * 20
    said = convert(user, pcap(Connection(**addresses).play(chat=chat), mtu=64,
                              pieces=lambda all: [one for one in all[::-1] for _ in range(2)]))
    assert chat in events(user, "chat")[0]["text"] and "warning" not in said


def test_missing_ip_fragments_are_counted(user):
    played = Connection().play(chat="x" * 200)
    said = convert(user, pcap(played, mtu=64, pieces=lambda all: all[:1]))
    assert "lack some of their IP fragments: 1" in said and not events(user, "chat")


@pytest.mark.parametrize("write", [pcap, pcapng])
def test_a_file_that_is_cut_short_keeps_what_was_read(user, write):
    said = convert(user, write(one for one in Connection().play() if one.time < 7)[:-5])
    assert "in.pcap is cut short; the recording has what came before" in said
    assert [peer["name"] for peer in peers(user, "end")] == ["Mika"]
    assert "cut short" in events(user, "gap")[0]["text"]


def test_a_damaged_file_keeps_what_was_read(user):
    said = convert(user, pcap(Connection().play()) + struct.pack("<4I", START, 0, 1 << 30, 60))
    assert "in.pcap is damaged" in said and story(user)[:3] == STORY


NOT_ENET = [Datagram(time, ("10.0.0.7", 50000), ("10.0.0.1", PORT), b"hello") for time in range(3)]
BAD_FILES = {
    "not a pcap or pcapng capture: unknown file format": b"name,address\n" * 9,
    "not a pcap or pcapng capture: it is empty": b"",
    "is compressed; unpack it first, or pipe `gzip -dc`": gzip.compress(pcap([]), mtime=0),
    "link type 105 (802.11)": pcap(Connection().play(), "wifi"),
    "snap length of in.pcap cut its datagrams": pcap(Connection().play(), snap=68),
    "snap length": pcap(Connection().play(), snap=30),
    "it has no packets": pcap([]),
    "is cut short; before that, in.pcap has no ENet": pcap(Connection().play())[:30],
    f"no ENet on UDP port {PORT}, in 3 datagrams to it and 0 from it": pcap(NOT_ENET)}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_a_bad_file_names_its_cause(user, cause):
    assert cause in refusal(user, BAD_FILES[cause])


def test_the_wrong_port_names_the_ports_that_there_are(user):
    said = refusal(user, pcap(NOT_ENET), port=1234)
    assert f"no ENet on UDP port 1234; its UDP ports (and datagrams) are {PORT} (3), 50000" in said


def test_a_recording_is_replaced_only_with_force_and_by_a_good_one(user):
    capture, out = pcap(Connection().play()), user.home / "out.rec"
    out.write_text("precious")
    assert "add --force" in convert(user, capture, status=2)
    convert(user, pcap(NOT_ENET), "--force", status=2)
    assert out.read_text() == "precious"
    assert "the capture itself" in convert(user, capture, "--force", "--record", "./in.pcap",
                                           status=2)
    convert(user, capture, "--force")
    assert story(user) == STORY and out.stat().st_mode & 0o777 == 0o600


def test_standard_input(user):
    tap = user.start("tap", "--port", PORT, "--game", "cube2", "--pcap", "-", "--record",
                     user.home / "out.rec")
    tap.popen.communicate(pcap(Connection().play()), timeout=30)
    assert tap.wait() == 0 and story(user) == STORY


def test_ten_minutes_are_not_read_in_real_time(user):
    convert(user, pcap(Connection().play(seconds=600)))
    assert peers(user, "21:13:00")[0]["rtt_ms"] == 100
    assert story(user)[-1] == ("2026-03-01T21:14:00.000Z", "leave")


def shifted(datagrams, after, seconds):
    return [one._replace(time=one.time + seconds * (one.time > after)) for one in datagrams]


def test_a_jump_forward_is_a_gap_and_not_a_timeout(user):
    said = convert(user, pcap(shifted(Connection().play(), 4.01, 900 * DAY)))
    assert "times jump forward" in said
    assert set(story(user)[2:]) == {("2028-08-17T21:04:04.100Z", "gap"),
                                    ("2028-08-17T21:04:08.000Z", "leave")}
    assert (user.home / "out.rec").stat().st_size < 20000


def test_times_that_go_back_continue_from_where_they_were(user):
    assert "times go back" in convert(user, pcap(shifted(Connection().play(), 4.2, -3 * DAY)))
    assert story(user)[2:] == [("2026-03-01T21:04:04.100Z", "gap"),
                               ("2026-03-01T21:04:07.600Z", "leave")]


def test_a_player_times_out_in_the_quiet_between_two_games(user):
    first = Connection()
    first.play(leaves=False)
    first.reliable(8, 1, 5, 255, answered=False)
    ping = first.datagrams[-1]
    resends = [ping._replace(time=8 + wait, data=ping.data[:2] + bytes([wait, 0]) + ping.data[4:])
               for wait in (1, 3)]
    later = Connection(port=50001).play("Ola", start=DAY)
    assert "warning" not in convert(user, pcap(in_order(first.datagrams, resends, later)))
    left = events(user, "leave")[0]
    assert "timed out" in left["text"] and left["time"].startswith("2026-03-01T21:04:")


@pytest.mark.parametrize("start", [0, 2**32 - 100, 2**43], ids=["1970", "2106", "beyond"])
def test_extreme_times_give_a_readable_recording(user, start):
    convert(user, (pcap if start < 2**32 else pcapng)(Connection().play(), start=start))
    assert [kind for _, kind in story(user)][:2] == ["join", "chat"]


def test_times_that_keep_jumping_end(user):
    wild = [one._replace(time=one.time + number % 2 * 400 * DAY)
            for number, one in enumerate(Connection().play(seconds=60))]
    said = convert(user, pcap(wild))
    assert len(said.splitlines()) == 12 and "there are more" in said


@pytest.mark.parametrize("flags, cause", [
    ((), "needs --port"), (("--port", 0), "--port must be"),
    (("--port", 1, "--pcap", "in"), "--pcap needs --record"),
    (("--port", 1, "--record", "out"), "--record needs --pcap"),
    (("--port", 1, "--pcap", "in", "--record", "out"), "cannot read in: No such file"),
    (("--port", 1, "--pcap", "in", "--record", "out", "--interface", "lo"), "is for a live tap")])
def test_wrong_usage(user, flags, cause):
    assert cause in user.run("tap", *flags, status=2).stderr
