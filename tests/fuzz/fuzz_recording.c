/* The input is a recording: raw bytes, or any messages wrapped in entries with valid checksums. */
#include <stdio.h>

#include "fuzz/support/harness.h"
#include "history/file_format.h"
#include "history/history_capture.h"
#include "history/recording.h"
#include "history/redact.h"
#include "history/session_series.h"
#include "history/value_series.h"
#include "mirror/keyframe.h"
#include "support/fake_session.h"

enum { RAW = 0x80, START_MS = 1000000, ENTRY_MS = 1000 };

static char path[600];

void fuzz_prepare(void)
{
    fake_session session = {xcheck(mirror_create()), {1}, START_MS - 5000};
    buffer input = {0}, entry = {0};
    history_capture taken;
    snprintf(path, sizeof path, "%s/input.rec", getenv("HOME"));
    history_capture_start(&taken, session.mirror, 0, 0);
    fake_session_welcome(&session, true);
    for (int i = 1; i < 40; i++) {
        fake_session_random_message(&session, 2);
        if (i % 5 == 0)
            fake_session_status(&session, i == 30 ? 3000 : 250);
    }
    for (const block *one = taken.past.blocks; one < taken.past.blocks + taken.past.count; one++) {
        append_part(&input, one->flags, one->messages.data, one->messages.size);
        expect(stored_block_append(&entry, one, &one->messages));
    }
    seed_buffer(&input);
    append_part(&input, RAW, entry.data, entry.size);
    seed_buffer(&input);
    buffer_free(&entry);
    history_capture_stop(&taken);
    mirror_destroy(session.mirror);
}

static void write_file(bytes input)
{
    buffer file = {0}, messages = {0}, redacted = {0};
    redactor rules = {.hide_addresses = true};
    block info = {.last_ms = START_MS - 1};
    buffer_puts(&file, RECORDING_SIGNATURE);
    little_endian_append(&file, RECORDING_VERSION, 4);
    for (part next; take_part(&input, &next); buffer_truncate(&messages, 0)) {
        buffer_append(next.flags & RAW ? &file : &messages, next.body.data, next.body.size);
        info.flags = next.flags;
        info.first_ms = info.last_ms + (next.flags & BLOCK_KEYFRAME);
        info.last_ms = info.first_ms + ENTRY_MS;
        expect(next.flags & RAW || stored_block_append(&file, &info, &messages));
        redact(&rules, &messages, &redacted);
    }
    FILE *out = xcheck(fopen(path, "wb"));
    expect(fwrite(file.data, 1, file.size, out) == file.size && fclose(out) == 0);
    buffer_free(&file);
    buffer_free(&messages);
    buffer_free(&redacted);
}

void fuzz_one(bytes input)
{
    static value_series followed;
    recording opened;
    write_file(input);
    if (!recording_open(path, &opened, NULL))
        return;
    playhead place = {.of = &opened.past};
    playhead_seek(&place, 0);
    for (int64_t before_ms; (before_ms = place.at_ms, place.next_ms);) {
        playhead_seek(&place, place.next_ms);
        expect(place.at_ms > before_ms);
    }
    mirror_destroy(xcheck(mirror_copy(place.state)));
    value_series_follow(&followed, place.of, place.state,
                        mirror_find_record(place.state, 1) ? TABLE_RECORDS : TABLE_PEERS, 1,
                        place.at_ms, SIZE_MAX);
    value_series_free(&followed);
    session_series figures = {0};
    while (session_series_read(&figures, place.of, 0, place.at_ms, 256) == SERIES_PARTIAL)
        continue;
    session_series_free(&figures);
    playhead_free(&place);
    recording_close(&opened);
}
