/* Times in a history, as people type them and as they are told. */
#ifndef CONSOLE_TEXT_TIME_SPEC_H
#define CONSOLE_TEXT_TIME_SPEC_H

#include "history/recording.h"

#define MOMENT_FORMS "21:04:11, -90s, +5m, 2026-03-01T21:04:11Z, start or end"

/* A time of day is the latest such in the history, in local time unless an offset follows. "-90s"
 * counts back from `back_from_ms`, and "+5m" on from `on_from_ms`. The time may lie outside the
 * history. */
bool moment_parse(const char *text, const history *past, int64_t back_from_ms, int64_t on_from_ms,
                  int64_t *out, pt_error *error);
/* The same for --at, which counts from the ends, and refuses a time outside. NULL is the end. */
bool moment_in_recording(const char *text, const history *past, int64_t *out, pt_error *error);

/* "2026-03-01 21:04:11": the date, and format_clock(). */
void moment_format(buffer *out, int64_t time_ms);
/* Appends a sentence if the playhead, sent to this time, stopped short of it because of a gap. */
void moment_describe_gap(buffer *out, const playhead *place, int64_t time_ms);
/* Appends what the user should know, if the file is not whole. */
void recording_describe_flaws(buffer *out, const recording *opened, const char *path);

#endif
