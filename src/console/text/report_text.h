/* Reads a desync report for display. A member that is missing or has the wrong type is unknown. The
 * text is not escaped for a terminal. */
#ifndef CONSOLE_TEXT_REPORT_TEXT_H
#define CONSOLE_TEXT_REPORT_TEXT_H

#include "mirror/mirror.h"
#include "storage/report_file.h"

/* One line of a side-by-side difference. */
typedef struct report_row {
    buffer record, field; /* "Enemy 31" and "hp" */
    buffer server, player;
    char sign; /* as diff has it: '|' if the values differ, '<' or '>' if one side has the record */
} report_row;

/* A row for each field that differs, and then for each record that only one side has. */
size_t report_row_count(const json_t *report);
/* Replaces what `out` holds. Zero it before the first call. */
void report_row_read(const json_t *report, size_t index, bool hide_addresses, report_row *out);
void report_row_free(report_row *row);

/* The `time` of a report, or of a row of their list; 0 if it is unknown. */
int64_t report_time_ms(const json_t *report);
/* Appends a member: text as it is, "-" for null, and anything else as JSON. */
void report_append_member(buffer *out, const json_t *object, const char *key);
/* Appends "Mika (id 7)". */
void report_append_peer(buffer *out, const json_t *report);
/* Appends a sentence if the report is partial, or lists no difference. */
void report_append_caveat(buffer *out, const json_t *report);

/* Makes a report from what a `diverged` event says, for when the session has none. NULL if the
 * event has no values. */
json_t *report_of_event(const mirror_event *event);

#endif
