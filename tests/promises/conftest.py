import pytest

from promised import V1, become, place


@pytest.fixture
def friday(user):
    """The stored session's folder, without its bans. The user is its owner."""
    become(user, "ana")
    state = place(V1 / "state", user.home / ".local/state/peertop/friday")
    (state / "bans.json").unlink()
    return state
