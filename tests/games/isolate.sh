#!/bin/sh
# Runs a command in a network namespace of its own, so that no game server can reach a public list.
# Besides loopback's addresses it has 192.0.2.0/24, for players who must not look local.
set -eu

# Root needs no user namespace, which some systems forbid.
flags=-n
unshare $flags true 2>/dev/null || flags=-rn
if ! unshare $flags true; then
    echo "$0: these tests need a network namespace. Run them as root, or allow 'unshare -rn'." >&2
    exit 1
fi
PATH=$PATH:/usr/sbin:/sbin exec unshare $flags sh -ec '
    ip link set lo up
    ip address add 192.0.2.1/24 dev lo
    exec "$@"' isolate "$@"
