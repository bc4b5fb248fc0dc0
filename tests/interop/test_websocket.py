"""Our WebSocket ends against python3-websockets."""
import asyncio

import pytest
import websockets

KICKED = 4006


def run(coroutine):
    return asyncio.run(asyncio.wait_for(coroutine, 60))


@pytest.fixture
def url(user):
    relay = user.relay("--ws-port", 0, "--pending-timeout-ms", 60000)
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


def test_a_bot_dials_an_outside_server_and_takes_its_close_code(user):
    async def host():
        first = asyncio.get_running_loop().create_future()

        async def serve(caller):
            heard = await caller.recv()
            await (await caller.ping())
            await caller.close(KICKED)
            first.set_result(heard)
        async with websockets.serve(serve, "127.0.0.1", 0) as server:
            bot = user.start("bot", "--transport", "ws", "--json", "--connect",
                             f"127.0.0.1:{server.sockets[0].getsockname()[1]}")
            assert isinstance(await first, bytes)
        return bot
    run(host()).wait_json(event="closed", reason="Kicked")
