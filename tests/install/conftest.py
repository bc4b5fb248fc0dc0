"""One build of the tarball, which every install and package in this folder comes from."""
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from commands import files_under, make, run
from harness import ROOT

OPTIONAL_HEADERS = ("wslay/wslay.h", "nettle/sha1.h", "nettle/version.h", "http_parser.h",
                    "pcap/pcap.h", "curl/curl.h")


@pytest.fixture(scope="session")
def tarball(tmp_path_factory):
    work = tmp_path_factory.mktemp("tarball")
    run("make", "dist", f"BUILD={work}", cwd=ROOT)
    return next(work.glob("peertop-*.tar.gz"))


def install_minimal(source, work):
    """The optional libraries cannot be used, and every library on a link line is recorded."""
    for header in OPTIONAL_HEADERS:
        (work / "broken" / header).parent.mkdir(parents=True, exist_ok=True)
        (work / "broken" / header).write_text("#error not installed\n")
    pkg_config = work / "pkg-config"
    pkg_config.write_text('#!/bin/sh\ncase "$*" in *nettle*|*pcap*|*curl*|*httpd*|*nice*) exit 1 ;;'
                          f' esac\nexec {shutil.which("pkg-config")} "$@"\n')
    pkg_config.chmod(0o755)
    make(source, "WEBSOCKET=0", "PCAP=0", "CURL=0", "MICROHTTPD=0", "install",
         f"CPPFLAGS=-I{work}/broken", f"PKG_CONFIG={pkg_config}", "LDFLAGS=-Wl,--no-as-needed",
         f"PREFIX={work}/minimal")


@pytest.fixture(scope="session")
def made(tmp_path_factory, tarball):
    """The minimal build is first, so that the default one compiles only what that left out."""
    work = tmp_path_factory.mktemp("made")
    run("tar", "xf", tarball, cwd=work)
    source, = work.glob("peertop-*")
    install_minimal(source, work)
    make(source, "install", "install-tunnel", "LDFLAGS=-Wl,-z,now", f"PREFIX={work}/prefix")
    older = work / "the stage/opt/pt/lib/libpeertop.so.0.1.0"  # an upgrade must remove it
    older.parent.mkdir(parents=True)
    older.touch()
    make(source, "install", "install-tunnel", f"DESTDIR={work}/the stage", "PREFIX=/opt/pt")
    staged = files_under(work / "the stage")
    make(source, "uninstall", f"DESTDIR={work}/the stage", "PREFIX=/opt/pt")
    make(source, "deb", "LDFLAGS=-Wl,-z,now")
    make(source, "deb-tunnel", "LDFLAGS=-Wl,-z,now")
    tunnel_deb = Path(shutil.move(*source.glob("build/peertop-tunnel_*.deb"), work))
    deb = Path(shutil.move(*source.glob("build/peertop_*.deb"), work))
    run("dpkg-deb", "--extract", deb, work / "unpacked")
    # Whatever still refers to the source now fails.
    return SimpleNamespace(work=work, prefix=work / "prefix", minimal=work / "minimal",
                           staged=staged, deb=deb, tunnel_deb=tunnel_deb,
                           source=source.rename(work / "moved"))
