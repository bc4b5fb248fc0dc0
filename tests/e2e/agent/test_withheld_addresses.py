"""A viewer sees no address that an admin types."""


def test_an_address_in_a_command_reaches_the_audit_log_and_no_viewer(user, stranger):
    user.relay()
    user.admit(stranger, "guest", "viewer")
    addresses = ["[2001:db8::7]", "2001:DB8:0:0:0:0:0:7", "::ffff:192.0.2.7", "192.0.2.7"]
    for address in addresses:
        user.run("unban", address, status=1)
    seen = stranger.run("events", "--json").stdout
    assert seen.count("(address)") >= len(addresses)
    assert not [part for part in ("db8", "DB8", "ffff", "192.0") if part in seen]
    assert all(address in str(user.audit("local-test")) for address in addresses)
