"""Keeps the game servers off real networks, and runs their tests with each way of attaching."""
import socket

import pytest


@pytest.fixture(autouse=True)
def isolated():
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        try:
            probe.bind(("192.0.2.9", 0))
        except OSError:
            pytest.fail("run these tests with make test-interop, or under tests/games/isolate.sh")


@pytest.fixture(params=["wrap", "gateway"])
def way(request):
    return request.param
