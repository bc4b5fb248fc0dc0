/* Applies a session's messages to a mirror, then formats it in every way that a console does. It
 * does so even after a rejected message, as the dashboard keeps showing the mirror. */
#include "console/export/json.h"
#include "console/filter/sorted_rows.h"
#include "console/table/traffic_columns.h"
#include "console/text/format.h"
#include "console/text/text_width.h"
#include "fuzz/support/fake_conn.h"
#include "fuzz/support/pieces.h"
#include "mirror/history_messages.h"
#include "mirror/keyframe.h"

void fuzz_prepare(void)
{
    buffer transcript = {0};
    sample_transcript(&transcript);
    pt_reader reader = pt_reader_over(transcript.data, transcript.size);
    message in;
    for (const uint8_t *start = reader.data; message_read(&reader, &in); start = reader.data)
        seed(start, (size_t)(reader.data - start));
    seed_buffer(&transcript);
    pieces_prepare();
    uint8_t space[512];
    pt_writer whole = pt_writer_over(space, sizeof space);
    draft packet = message_begin(&whole, ADMIN_PACKET);
    put_uint(packet, EVENT_NUMBER, 1);
    sample_write(packet,
                 &(packet_sample){.size = SAMPLE_BYTES + 4,
                                  .rest = (const uint8_t *)"rest",
                                  .rest_size = 4,
                                  .is_counted = true},
                 true);
    seed(space, whole.size);
}

static void show(buffer *text, size_t width)
{
    buffer cell = {0};
    text_append_fitted(&cell, buffer_text(text), width, width % 2);
    expect(!strchr(buffer_text(&cell), '\n'));
    expect_printable(cell.data, cell.size);
    buffer_free(&cell);
    buffer_truncate(text, 0);
}

static void show_column(row_kind kind, const column *of, cell_source at, sorted_rows *rows)
{
    buffer text = {0};
    sorted_rows_build(rows, kind, at, NULL, &(sort_order){*of, of->width % 2});
    for (size_t i = 0; i < rows->count; i++) {
        at.row = rows->rows[i].row;
        column_format(of, &at, &text);
        show(&text, of->width + i);
    }
    buffer_free(&text);
}

static void show_table(row_kind kind, cell_source at)
{
    static const char *const dotted[] = {"Player.hp", "*.at", "*.mood", "detail.hits"};
    static const char *const filters[] = {"Mika", "id>0", "hp<20", "note~l", "heat=0.1", "up=yes"};
    sorted_rows rows = {0};
    column found;
    for (size_t i = 0; i < COUNT(dotted); i++)
        if (column_find(kind, dotted[i], &found, NULL))
            show_column(kind, &found, at, &rows);
    for (const column *of = columns_of(kind); of->key[0]; of++)
        show_column(kind, of, at, &rows);
    for (size_t i = 0; rows.count && i < COUNT(filters); i++) {
        filter *only = filter_parse(kind, filters[i], NULL);
        for (size_t j = 0; j < rows.count; j++) {
            at.row = rows.rows[j].row;
            filter_matches(only, &at);
        }
        filter_free(only);
    }
    sorted_rows_free(&rows);
}

static void append_json(buffer *out, json_t *value)
{
    char *text = json_dumps(value, JSON_ENSURE_ASCII);
    expect(text);
    buffer_puts(out, text);
    free(text);
    json_decref(value);
}

/* By type, with every type open. */
static void append_traffic(buffer *out, const session_mirror *session, traffic_group group)
{
    traffic_scope scope = {.group = group, .as_tree = true};
    cell_source at = {.session = session, .traffic = &scope};
    sorted_rows rows = {0};
    for (const mirror_traffic *row = NULL; (row = traffic_next(session, BY_TYPE, row));)
        if (row->name)
            words_add(&scope.open_types, row->name);
    sorted_rows_build(&rows, ROWS_TRAFFIC, at, NULL, &(sort_order){traffic_columns[0], false});
    for (size_t i = 0; i < rows.count; i++) {
        at.row = rows.rows[i].row;
        append_json(out, json_of_row(ROWS_TRAFFIC, &at));
        column_format(column_find_builtin(ROWS_TRAFFIC, "history"), &at, out);
    }
    if (id_map_count(&session->traffic.rows))
        show_table(ROWS_TRAFFIC, at);
    sorted_rows_free(&rows);
    words_free(&scope.open_types);
}

static void append_mirror(buffer *out, const session_mirror *session)
{
    append_json(out, json_of_status(session, false));
    for (size_t i = 0; i < session->setting_count; i++)
        format_setting(out, &session->settings[i]);
    for (traffic_group group = BY_TYPE; group <= BY_KIND; group++)
        append_traffic(out, session, group);
    format_duration(out, session->status.uptime_ms);
    format_clock(out, session->status.time_ms);
    for (row_kind kind = ROWS_PEERS; kind <= ROWS_PACKETS; kind++) {
        cell_source at = {.session = session};
        sorted_rows rows = {0};
        sorted_rows_build(&rows, kind, at, NULL, &(sort_order){columns_of(kind)[0], false});
        for (size_t i = 0; i < rows.count; i++) {
            at.row = rows.rows[i].row;
            append_json(out, json_of_row(kind == ROWS_JOINS ? ROWS_EVENTS : kind, &at));
        }
        sorted_rows_free(&rows);
    }
}

void fuzz_one(bytes input)
{
    session_mirror *mirror = xcheck(mirror_create());
    pieces_try(input);
    apply_all(mirror, input);
    for (row_kind kind = ROWS_PEERS; kind <= ROWS_PACKETS; kind++)
        if (!feed_of(mirror, kind) || feed_of(mirror, kind)->last)
            show_table(kind, (cell_source){.session = mirror, .hide_addresses = input.size % 2});
    buffer original = {0};
    buffer copied = {0};
    session_mirror *copy = mirror_copy(mirror);
    expect(copy);
    append_mirror(&original, mirror);
    mirror_destroy(mirror);
    append_mirror(&copied, copy);
    mirror_destroy(copy);
    expect(strcmp(buffer_text(&original), buffer_text(&copied)) == 0);
    buffer_free(&original);
    buffer_free(&copied);
}
