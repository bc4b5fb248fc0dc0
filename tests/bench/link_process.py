"""Runs a BadLink in a process of its own.

python3-enet holds the interpreter's lock while it waits. A link in another thread would wait up to
5 ms for that lock after each system call, and so carry too few datagrams for a large session."""
import contextlib
import multiprocessing

from badlink import BadLink


@contextlib.contextmanager
def link_process(upstream, round_trip_ms, loss=0.0):
    """Yields the address to dial."""
    link = BadLink(upstream, delay=round_trip_ms / 2000, loss=loss)
    process = multiprocessing.Process(target=link.run)
    process.start()
    try:
        yield link.address
    finally:
        process.kill()
        process.join()
        link.front.close()
