"""Our WebSocket ends against python3-websockets."""
import asyncio

import cbor2
import pytest
import websockets

import playlink as play
from harness import wait_for

KICKED = 4006


def run(coroutine):
    return asyncio.run(asyncio.wait_for(coroutine, 60))


@pytest.fixture
def url(user):
    relay = user.relay("--ws-port", 0, "--pending-timeout-ms", 60000,
                       "--heartbeat-timeout-ms", 60000)
    return f"ws://{relay.streams['ws']}/any/path"


def test_an_outside_client_is_listed_answered_and_kicked(user, url):
    async def visit():
        async with websockets.connect(url) as client:
            await (await client.ping(b"there?"))
            [peer] = user.json("peers")
            assert peer["transport"] == "ws"
            user.run("kick", f"id:{peer['id']}", "not today")
            assert b"not today" in await client.recv()
            await client.wait_closed()
            assert client.close_code == KICKED
    run(visit())


@pytest.mark.parametrize("message, status", [("text", 1003), (bytes(65536), 1009),
                                             ([bytes(40000)] * 2, 1009)],
                         ids=["text", "large", "large in fragments"])
def test_what_it_cannot_take_gets_the_standard_status(url, message, status):
    async def visit():
        async with websockets.connect(url) as client:
            await client.send(message)
            await client.wait_closed()
            assert client.close_code == status
    run(visit())


async def hello_of_a_bot(user):
    """Is a session just long enough to read a bot's hello, then closes with a status."""
    loop = asyncio.get_running_loop()
    hello = loop.create_future()

    async def serve(caller):
        noise, second, payload = play.new_handshake(False), bytearray(), bytearray()
        noise.read_message(cbor2.loads(await caller.recv())[1][play.NOISE], bytearray())
        noise.write_message(b"", second)
        await (await caller.ping())
        await caller.send(cbor2.dumps([play.KEY, {play.NOISE: bytes(second)}]))
        while (message := cbor2.loads(await caller.recv()))[0] != play.JOIN:
            pass
        noise.read_message(message[1][play.NOISE], payload)
        await caller.close(KICKED)
        hello.set_result(cbor2.loads(payload)[1])
    async with websockets.serve(serve, "127.0.0.1", 0) as server:
        bot = user.start("bot", "--transport", "ws", "--json", "--connect",
                         f"127.0.0.1:{server.sockets[0].getsockname()[1]}")
        await hello
    bot.wait_json(event="closed", reason="Kicked")
    return hello.result()


def link_over(client):
    """For use off the event loop's thread. Every packet goes as two fragments."""
    loop = asyncio.get_running_loop()

    def wait(coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, loop).result(30)
    return play.PlayLink(lambda packet: wait(client.send([packet[:1], packet[1:]])),
                         lambda: wait(client.recv()))


def test_an_outside_client_joins_and_may_host_unless_it_is_a_page(user, url):
    async def visit():
        schema = (await hello_of_a_bot(user))[play.JOIN_KEYS.index("schema")]
        async with websockets.connect(url, origin="https://page.example") as page:
            with pytest.raises(play.Closed, match="slot 0 is the host's"):
                await asyncio.to_thread(link_over(page).join, play.hello("Page", schema, slot=0))
        async with websockets.connect(url, max_queue=None) as client:
            link = link_over(client)
            welcome = await asyncio.to_thread(link.join, play.hello("Ana", schema, slot=0))
            assert welcome[play.ADMIT_SLOT] == 0
            record = await asyncio.to_thread(link.expect, play.RECORD)
            assert record[0] in [shown["id"] for shown in user.json("records")]
            assert user.peer("Ana")["transport"] == "ws"
    run(visit())


@pytest.mark.parametrize("payload, cause", [
    (b"\x03\xe8", "Left"), (b"\x03\xe9tab closed", "Left"), (b"", "Left"),
    (b"\x03\xf3", "TransportError"), (None, "TransportError")],
    ids=["1000", "1001", "no status", "1011", "no close frame"])
def test_a_browser_that_closes_normally_has_left(user, url, payload, cause):
    async def visit():
        schema = (await hello_of_a_bot(user))[play.JOIN_KEYS.index("schema")]
        page = await websockets.connect(url, origin="https://page.example", max_queue=None)
        await asyncio.to_thread(link_over(page).join, play.hello("Page", schema))
        if payload is None:
            page.transport.abort()
        else:  # the library cannot leave out the status; the mask is zeros
            page.transport.write(bytes([0x88, 0x80 | len(payload), 0, 0, 0, 0]) + payload)
        await page.wait_closed()
    run(visit())
    [left] = wait_for(lambda: user.events("--filter", "kind=leave"))
    assert left["details"]["cause"] == cause
