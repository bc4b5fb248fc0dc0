"""Users' graphs and alert rules name these series and their labels."""
import re

import pytest

from harness import PORTABLE_BUILD, wait_for
from promised import RELEASE_0_2


def series(user):
    return {" ".join([name, *re.findall(r'(\w+)="', labels)])
            for name, labels in re.findall(r"^(\w+)\{(.*)\}", user.run("metrics").stdout, re.M)}


@pytest.mark.skipif(PORTABLE_BUILD, reason="that build does not read /proc for memory")
def test_a_relay_has_the_series_that_it_had(user):
    user.bot(user.relay(), "Mika")
    promised = set((RELEASE_0_2 / "metrics.txt").read_text().splitlines())
    wait_for(lambda: promised <= series(user), lambda: promised - series(user))
