/* Records MINUTES of 64 players at four refreshes a second to FILE, then times seeks in it. Prints
 * one line of JSON. */
#include <stdio.h>
#include <stdlib.h>

#include "app/xalloc.h"
#include "history/history_capture.h"
#include "history/recorder.h"
#include "history/recording.h"
#include "os/clock.h"
#include "support/fake_session.h"

enum { PLAYERS = 64, SEEKS = 200 };

static bool make_recording(const char *path, long minutes)
{
    fake_session session = {xcheck(mirror_create()), {1}, os_wall_ms()};
    history_capture taken;
    recorder file;
    bool ok = recorder_open(&file, path, true, false, NULL);
    history_capture_start(&taken, session.mirror, 0, 0);
    fake_session_welcome(&session, true);
    for (long moment = 1; ok && moment <= minutes * 240; moment++) {
        fake_session_status(&session, 250);
        for (pt_id id = 1; id <= PLAYERS; id++)
            fake_session_player(&session, id);
        if (moment % 4 == 0)
            mirror_note(session.mirror, "note", 1, "something happened");
        if (moment % 240 == 0) {
            ok = recorder_append(&file, &taken.past, NULL);
            history_drop(&taken.past, taken.past.count);
        }
    }
    history_capture_stop(&taken);
    mirror_destroy(session.mirror);
    return ok && recorder_close(&file, NULL);
}

static double ms_since(uint64_t began_us)
{
    return (double)(os_monotonic_us() - began_us) / 1000;
}

int main(int argc, char **argv)
{
    recording opened;
    rng random = {2};
    if (argc != 3 || !make_recording(argv[1], strtol(argv[2], NULL, 10)))
        return 1;
    uint64_t began_us = os_monotonic_us();
    if (!recording_open(argv[1], &opened, NULL))
        return 1;
    printf("{\"open_ms\": %.2f, \"seek_ms\": [", ms_since(began_us));
    playhead place = {.of = &opened.past};
    int64_t first_ms = history_first_ms(place.of);
    uint32_t length_ms = (uint32_t)(history_last_ms(place.of) - first_ms);
    for (int i = 0; i < SEEKS; i++) {
        began_us = os_monotonic_us();
        playhead_seek(&place, first_ms + rng_below(&random, length_ms));
        printf("%s%.2f", i ? ", " : "", ms_since(began_us));
    }
    began_us = os_monotonic_us();
    for (playhead_seek(&place, first_ms); place.next_ms;)
        playhead_seek(&place, place.next_ms);
    printf("], \"play_ms\": %.2f}\n", ms_since(began_us));
    bool whole = id_map_count(&place.state->peers) == PLAYERS;
    playhead_free(&place);
    recording_close(&opened);
    return !whole;
}
