#!/bin/sh
# Puts prometheus and promtool in FOLDER/usr/bin, for the tests. Installing Debian's package would
# start a service, so this only unpacks it. It needs no root, and changes nothing outside FOLDER.
set -eu

[ $# -eq 1 ] || { echo "usage: $0 FOLDER" >&2; exit 2; }
mkdir -p "$1/usr/bin"
cd "$1"
[ -x usr/bin/prometheus ] && [ -x usr/bin/promtool ] && exit 0

if command -v prometheus >/dev/null && command -v promtool >/dev/null; then
    ln -sf "$(command -v prometheus)" "$(command -v promtool)" usr/bin
    exit 0
fi
if ! command -v apt-get >/dev/null; then
    echo "Put prometheus and promtool on your PATH, then run this again." >&2
    exit 1
fi

work=$(mktemp -d "$PWD/download.XXXXXX")
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/lists/partial" "$work/cache"

# With package lists of its own: the system's may be missing or old, and only root can renew them.
apt_here() {
    (cd "$work" && apt-get -qq -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work/cache" \
        -o APT::Sandbox::User="$(id -un)" "$@")
}

unpack() {
    apt_here download "$1"
    dpkg-deb -x "$work/$1"_*.deb "$work/root"
}

echo "Unpacking Debian's prometheus package into $1"
# The system's update hooks act on the system's own folders, so they are left out.
printf '#clear APT::Update::%s;\n' Pre-Invoke Post-Invoke Post-Invoke-Success >"$work/no-hooks.conf"
# One broken third-party source should not stop us: the download says so if it matters.
apt_here -c "$work/no-hooks.conf" update || true
unpack prometheus
# Later releases have it in a package of its own.
[ -x "$work/root/usr/bin/promtool" ] || unpack promtool
mv "$work/root/usr/bin/prometheus" "$work/root/usr/bin/promtool" usr/bin
