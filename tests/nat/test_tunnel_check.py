"""`peertop tunnel --check` says which stages of a host's or a caller's set-up work."""
from internet import SERVER, drop, online
from servers import TURN_SECRET, Broker, Turn

UNREACHABLE, DENIED = 3, 4


def check(user, *flags, status=0):
    """Returns the verdicts, such as "ok broker", and all the output."""
    done = user.run("tunnel", "--check", *flags, status=status)
    assert TURN_SECRET not in done.stdout + done.stderr
    verdicts = [" ".join(line.split()[:2]) for line in done.stdout.splitlines()]
    return verdicts, done.stdout + done.stderr


def test_a_host_and_a_caller_behind_nats(internet):
    host, guest = internet.home(), internet.home("symmetric")
    verdicts, output = check(host, *internet.flags)
    assert verdicts == ["ok broker", "ok broker_login", "ok path", "ok turn_login", "ok turn",
                        "ok turn"]
    assert f"as {host.public_address}" in output and "a shared secret" in output

    relay = host.relay(*internet.flags)
    calling = ["--rendezvous", internet.broker.url, "--connect-to", online(host)]
    verdicts, output = check(guest, *calling)
    assert verdicts == ["ok broker", "ok host", "ok key", "ok path", "ok encryption"]
    assert "relayed" in output
    relay.stop()
    assert check(guest, *calling, status=UNREACHABLE)[0] == ["ok broker", "FAILED host"]

    drop(internet.public, f"ip daddr {SERVER} udp dport != {internet.turn.port}")
    verdicts, output = check(host, *internet.flags, status=UNREACHABLE)
    assert verdicts[-2:] == ["FAILED turn", "ok turn"] and "min-port" in output


def test_each_fault_of_a_host_is_named_and_the_later_stages_are_still_checked(user):
    broker, turn = Broker(user, secure=True), Turn(user, shared_secret=False)
    flags = ["--rendezvous-ca", broker.ca, "--rendezvous"]

    verdicts, output = check(user, *flags, broker.url_for("host"), "--turn", turn.url)
    assert "ok turn_login" in verdicts and "those without UDP cannot get through" in output

    verdicts, _ = check(user, *flags, broker.url_for("guest"), "--turn",
                        turn.url.replace(TURN_SECRET, "wrong"), status=DENIED)
    assert verdicts == ["ok broker", "FAILED broker_login", "ok path", "FAILED turn_login"]

    broker.stop()
    turn.stop()
    verdicts, _ = check(user, *flags, broker.url, "--stun", f"127.0.0.1:{turn.port}",
                        status=UNREACHABLE)
    assert verdicts == ["FAILED broker", "FAILED turn"]


def restart_with(turn, old, new):
    turn.stop()
    path = turn.folder / "turnserver.conf"
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    turn.start()


def test_a_server_that_answers_is_not_called_silent(user, broker, turn):
    flags = ["--rendezvous", broker.url]
    restart_with(turn, "use-auth-secret\n", "use-auth-secret\nsecure-stun\n")
    _, output = check(user, *flags, "--stun", f"127.0.0.1:{turn.port}", status=UNREACHABLE)
    assert "answered with error 401" in output

    restart_with(turn, f"static-auth-secret={TURN_SECRET}\n", "")
    restart_with(turn, "use-auth-secret\nsecure-stun\n", "no-auth\n")
    _, output = check(user, *flags, "--turn", turn.url, status=UNREACHABLE)
    assert "not signed" in output and "no answer" not in output


def test_only_a_refused_permission_is_blamed_on_the_denied_addresses(user, broker, turn):
    flags = ["--rendezvous", broker.url, "--turn"]
    restart_with(turn, "listening-ip=", "listening-ip=::1\nlistening-ip=")
    verdicts, _ = check(user, *flags, turn.url.replace("127.0.0.1", "[::1]"))
    assert verdicts[-2:] == ["ok turn", "ok turn"]

    restart_with(turn, "allow-loopback-peers\n", "")
    assert "denied-peer-ip" in check(user, *flags, turn.url, status=UNREACHABLE)[1]
