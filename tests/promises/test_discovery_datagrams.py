"""A search of the LAN and its answer, as 0.2.0 sent them, are played to today's other side."""
import json

import cbor2

from badlink import loopback_socket, split
from harness import free_port
from promised import RELEASE_0_2, assert_kept, expected
from replay import loosened, message, transcript

STORED = dict(transcript(RELEASE_0_2, "discovery"))
NONCE, ID = 1, 3


def test_a_session_answers_the_query(user):
    port = free_port()
    relay = user.relay("--session", "friday", "--advertise", "--discovery-port", port, "--logins",
                       "--tcp-port", 0, "--ws-port", 0, "--build", "1.4.2", "--content", "base",
                       "--mod", "coop", "--map", "jun:caves", "--gamemode", "jun:coop")
    with loopback_socket() as searcher:
        searcher.settimeout(30)
        searcher.sendto(bytes.fromhex(STORED["query"]), ("127.0.0.1", port))
        kind, fields = cbor2.loads(searcher.recv(2000))
    promised_kind, promised = message(STORED["answer"])
    for key, address in (13, relay.address), (14, relay.streams["tcp"]), (15, relay.streams["ws"]):
        promised[key] = split(address)[1]
    assert_kept([kind, loosened(fields, [ID])], [promised_kind, loosened(promised, [ID])])


def test_a_search_asks_the_same_and_lists_the_answer(user):
    def search(seconds):
        with loopback_socket() as session:
            session.settimeout(30)
            searcher = user.start("discover", "--json", "--seconds", seconds,
                                  "--ask", "%s:%d" % session.getsockname())
            query, source = session.recvfrom(2000)
            kind, fields = cbor2.loads(query)
            old_kind, old = message(STORED["query"])
            assert (kind, len(fields[NONCE])) == (old_kind, len(old[NONCE]))
            assert fields[0] >= old[0] and 1024 <= len(query) <= 1472
            session.sendto(bytes.fromhex(STORED["answer"]).replace(old[NONCE], fields[NONCE]),
                           source)
        assert searcher.wait() == 0, searcher.stderr
        return json.loads(searcher.stdout)

    # A search ends by its own clock, which on a busy machine may be before the answer.
    assert_kept(search(0.3) or search(4), expected("discover"))
