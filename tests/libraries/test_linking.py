"""The program links from an archive, where a name defined twice is no error: the first one wins."""
import subprocess
from collections import Counter

from harness import BUILD, ROOT, wait_for


def test_no_two_files_define_one_name():
    table = subprocess.check_output(
        ["nm", "--extern-only", "--defined-only", BUILD / "parts.a"], text=True)
    rows = (line.split() for line in table.splitlines())
    names = Counter(row[2] for row in rows if len(row) == 3 and row[1] in "TDBR")
    assert names["pt_agent_update"] == 1
    assert [name for name, count in names.items() if count > 1] == []


GAME = """
#include <peertop/agent.h>
#include <stdio.h>
int main(void)
{
    pt_agent *agent =
        pt_agent_create(&(pt_agent_config){.admin = "127.0.0.1:0", .state_dir = "state"}, 0);
    %s
    pt_agent_update(agent, 1000);
    getchar();
    pt_agent_destroy(agent);
    return !agent;
}
"""


def start_static_game(folder, call, *packages):
    (folder / "game.c").write_text(GAME % call)
    archive = BUILD / "libpeertop.a"
    libraries = subprocess.check_output(
        ["pkg-config", "--libs", "libenet", "libsodium", "jansson", *packages], text=True).split()
    sanitized = b"__asan_init" in archive.read_bytes()
    subprocess.run(["cc", f"-I{ROOT}/include", "game.c", archive, *libraries, "-lm", "-pthread",
                    "-o", "game", *["-fsanitize=address,undefined"] * sanitized], cwd=folder,
                   check=True)
    return subprocess.Popen(["./game"], cwd=folder, env={}, stdin=subprocess.PIPE)


def test_a_static_link_needs_zlib_only_for_the_history(tmp_path):
    with start_static_game(tmp_path, "") as game:
        pass
    assert game.returncode == 0 and not (tmp_path / "state/history").exists()
    with start_static_game(tmp_path, "pt_agent_keep_history(agent, 0, 0, 0);", "zlib") as game:
        wait_for(lambda: any(path.stat().st_size for path in tmp_path.glob("state/history/*")))
    assert game.returncode == 0
