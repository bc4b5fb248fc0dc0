"""The codec against python3-cbor2."""
import math
import random
import subprocess

import cbor2
import pytest

from adminlink import decode_all
from harness import fixture_program

EDGES = [0, 23, 24, 255, 256, 65535, 65536, 2**32 - 1, 2**32, 2**63 - 1, 2**64 - 1,
         -1, -24, -25, -256, -257, -2**32, -2**32 - 1, -2**63]


def recode(data):
    return subprocess.run([fixture_program("recode")], input=data, capture_output=True)


def random_item(chance, depth, floats):
    makers = [lambda: chance.choice(EDGES), lambda: chance.randrange(-2**63, 2**64),
              lambda: chance.choice([True, False, None]),
              lambda: chance.randbytes(chance.choice([0, 5, 24, 300])),
              lambda: "".join(chance.choices("aé山😀\n\0", k=chance.choice([0, 3, 30, 100])))]
    if floats:
        makers.append(lambda: chance.choice([0.5, -0.0, 65504.0, 1e300, math.inf, 6e-8, 2.0**-24,
                                             chance.random()]))
    if depth:
        makers.append(lambda: [random_item(chance, depth - 1, floats)
                               for _ in range(chance.choice([0, 2, 25]))])
        makers.append(lambda: {key: random_item(chance, depth - 1, floats)
                               for key in range(chance.choice([0, 2, 25]))})
    return chance.choice(makers)()


def test_our_bytes_are_cbor2s_bytes():
    chance = random.Random(1)
    data = b"".join(cbor2.dumps(random_item(chance, 2, False)) for _ in range(1000))
    assert recode(data).stdout == data


def test_floats_of_every_width_keep_their_value():
    chance = random.Random(2)
    items = [random_item(chance, 2, True) for _ in range(1000)]
    done = recode(b"".join(cbor2.dumps(item, canonical=True) for item in items))
    assert repr(decode_all(done.stdout)) == repr(items)


@pytest.mark.parametrize("data", [
    "9f01ff", "5f4100ff", "1c", "19ff", "62c328", "63eda080", "5affffffff00", "9bffffffffffffffff",
    "bb8000000000000000", "a100", "81" * 17 + "00", "3b8000000000000000"])
def test_what_is_indefinite_cut_short_or_too_deep_is_refused(data):
    assert recode(bytes.fromhex(data)).returncode == 1
