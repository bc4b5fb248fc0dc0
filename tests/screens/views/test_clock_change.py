"""A recording of the night that the clocks go back."""
import struct
import time


def test_its_times_are_found_and_shown_with_their_offset(user, game, dashboard):
    recorder = user.start("record", user.home / "night.rec", "--seconds", 3)
    recorder.wait_output("recording game to")
    game.do("event Curfew")
    recorder.wait()
    change = struct.unpack_from("<q", (user.home / "night.rec").read_bytes(), 20)[0] // 1000 + 1
    ending = time.gmtime(change - 4 * 3600)
    user.env["TZ"] = (f"EST5EDT,{(ending.tm_yday + 180) % 365},"
                      f"{ending.tm_yday - 1}/{time.strftime('%T', ending)}")
    before = time.strftime("%T", time.gmtime(change - 1 - 4 * 3600))
    after = time.strftime("%T", time.gmtime(change + 1 - 5 * 3600))

    assert "Mika" in user.run("peers", "--from", "night.rec", "--at", after).stdout
    screen = dashboard("replay", user.home / "night.rec", "--at", after, until="replay$")
    screen.wait(f"REPLAY at .* {after}-05:00")
    screen.wait(rf"{before}-04:00 \S+ \S+-05:00$")
    screen.press("3")
    screen.wait(r":\d\d-0[45]:00 .*Curfew")
    screen.command(f"goto {before}")
    screen.wait(f"REPLAY at .* {before}-04:00")
