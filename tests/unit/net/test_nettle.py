"""The WebSocket handshake compiles with the digest function of either Nettle."""
import os
import subprocess

import pytest

from harness import ROOT

SHA1_H = """#include <stddef.h>
#include <stdint.h>
#define SHA1_DIGEST_SIZE 20
struct sha1_ctx { uint32_t state[32]; };
void sha1_init(struct sha1_ctx *);
void sha1_update(struct sha1_ctx *, size_t, const uint8_t *);
"""


@pytest.mark.parametrize("major, length", [(3, "size_t, "), (4, "")])
def test_the_handshake_compiles(tmp_path, major, length):
    (tmp_path / "nettle").mkdir()
    (tmp_path / "nettle/version.h").write_text(f"#define NETTLE_VERSION_MAJOR {major}\n")
    (tmp_path / "nettle/sha1.h").write_text(
        f"{SHA1_H}void sha1_digest(struct sha1_ctx *, {length}uint8_t *);\n")
    subprocess.run([*os.environ.get("CC", "cc").split(), "-fsyntax-only", "-Werror",
                    f"-I{tmp_path}", "-Iinclude", "-Isrc", "src/net/websocket/ws_handshake.c"],
                   cwd=ROOT, check=True)
