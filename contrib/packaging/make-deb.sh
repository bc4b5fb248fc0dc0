#!/bin/sh
# make-deb.sh WORK VERSION SOVERSION OUT: packs what "make deb" has installed in WORK/debian/peertop.
set -eu
cd "$1"
version=$2 soversion=$3 out=$4
root=debian/peertop
umask 022

strip --strip-unneeded "$root"/usr/bin/peertop "$root"/usr/lib/*/lib*.so."$version"
strip --strip-debug "$root"/usr/lib/*/lib*.a
gzip -9n "$root"/usr/share/man/man*/*
cp "$root"/usr/share/doc/peertop/LICENSE "$root"/usr/share/doc/peertop/copyright

mkdir -p "$root"/DEBIAN
printf '%s %s peertop\n' libpeertop "$soversion" libpeertop-session "$soversion" >"$root"/DEBIAN/shlibs
echo 'activate-noawait ldconfig' >"$root"/DEBIAN/triggers
printf 'Source: peertop\n\nPackage: peertop\nArchitecture: any\n' >debian/control
depends=$(dpkg-shlibdeps -O -xpeertop "$root"/usr/bin/peertop "$root"/usr/lib/*/lib*.so."$version")

cat >"$root"/DEBIAN/control <<EOF
Package: peertop
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: ${DEB_MAINTAINER:-The peertop authors}
Installed-Size: $(du -sk "$root"/usr | cut -f1)
Depends: ${depends#shlibs:Depends=}
Suggests: libenet-dev, libsodium-dev, libjansson-dev, libinih-dev, nettle-dev, pkg-config
Section: admin
Priority: optional
Description: live dashboard and admin console for multiplayer game sessions
 Shows who is in a session, how their links are and what the replicated state
 says, and sends the commands to put things right. It comes with a relay, a
 gateway for ENet games that cannot be changed, and two libraries for games.
EOF
dpkg-deb --root-owner-group --build "$root" "$out"
