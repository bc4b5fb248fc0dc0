#include "console/moments.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "base/parse.h"
#include "base/util.h"
#include "console/format.h"

/* Reads a clock, and gives what follows it. A whole second or minute stands for all of its first
 * second, so that what happened "at 21:04:11" has happened. */
static const char *take_clock(const char *text, struct tm *parts, int *ms)
{
    parts->tm_sec = 0;
    const char *rest = strptime(text, "%H:%M", parts);
    if (rest && *rest == ':')
        rest = strptime(rest, ":%S", parts);
    *ms = 999;
    if (!rest || *rest != '.')
        return rest;
    *ms = 0;
    for (int worth = 100; *++rest >= '0' && *rest <= '9'; worth /= 10)
        *ms += (*rest - '0') * worth;
    return rest;
}

static int64_t local_ms(struct tm parts, int days_earlier)
{
    parts.tm_mday -= days_earlier;
    parts.tm_isdst = -1;
    return (int64_t)mktime(&parts) * 1000;
}

/* A time a little after the end is taken as that, and not as the day before. */
static bool parse_time_of_day(const char *text, const history *past, int64_t *out)
{
    time_t end = (time_t)(history_last_ms(past) / 1000);
    struct tm parts;
    int ms;
    const char *rest = localtime_r(&end, &parts) ? take_clock(text, &parts, &ms) : NULL;
    if (!rest || *rest)
        return false;
    int64_t today = local_ms(parts, 0), yesterday = local_ms(parts, 1);
    bool earlier = today > history_last_ms(past) &&
                   history_first_ms(past) - yesterday < today - history_last_ms(past);
    *out = (earlier ? yesterday : today) + ms;
    return true;
}

static bool parse_date_and_time(const char *text, int64_t *out)
{
    struct tm parts = {0}, zone = {0};
    int ms;
    const char *rest = strptime(text, "%Y-%m-%d", &parts);
    rest = rest && *rest && strchr("Tt ", *rest) ? take_clock(rest + 1, &parts, &ms) : NULL;
    if (!rest)
        return false;
    *out = local_ms(parts, 0) + ms;
    if (!*rest)
        return true;
    rest = strptime(rest, "%z", &zone);
    *out = ((int64_t)timegm(&parts) - zone.tm_gmtoff) * 1000 + ms;
    return rest && !*rest;
}

bool moment_parse(const char *text, const history *past, int64_t back_from_ms, int64_t on_from_ms,
                  int64_t *out, pt_error *error)
{
    uint64_t seconds = 0;
    if (name_equal(text, "start") || name_equal(text, "end")) {
        *out = name_equal(text, "end") ? history_last_ms(past) : history_first_ms(past);
        return true;
    }
    if (*text && strchr("+-", *text) &&
        (name_equal(text + 1, "0s") || (parse_duration(text + 1, &seconds, NULL) && seconds))) {
        int64_t ms = (int64_t)seconds * 1000;
        *out = *text == '-' ? back_from_ms - ms : on_from_ms + ms;
        return true;
    }
    return parse_time_of_day(text, past, out) || parse_date_and_time(text, out) ||
           fail(error, "a time is like " MOMENT_FORMS "; not \"%s\"", text);
}

bool moment_in_recording(const char *text, const history *past, int64_t *out, pt_error *error)
{
    int64_t first_ms = history_first_ms(past), last_ms = history_last_ms(past);
    if (!moment_parse(text ? text : "end", past, last_ms, first_ms, out, error))
        return fail_in(error, "--at: ");
    if (*out >= first_ms && *out <= last_ms + HISTORY_GAP_MS)
        return true;
    buffer span = {0};
    moment_format(&span, first_ms);
    buffer_puts(&span, " to ");
    moment_format(&span, last_ms);
    error_set(error, "--at: %s is outside the recording, which runs from %s", text,
              buffer_text(&span));
    buffer_free(&span);
    return false;
}

void moment_format(buffer *out, int64_t time_ms)
{
    time_t seconds = (time_t)(time_ms / 1000);
    struct tm parts;
    char text[64];
    bool known = localtime_r(&seconds, &parts) && strftime(text, sizeof text, "%F %T", &parts);
    buffer_puts(out, known ? text : "-");
}

void moment_describe_gap(buffer *out, const playhead *place, int64_t time_ms)
{
    if (place->next_ms - place->at_ms <= HISTORY_GAP_MS || time_ms <= place->at_ms)
        return;
    buffer_puts(out, "the session was not heard between ");
    format_clock(out, place->at_ms);
    buffer_puts(out, " and ");
    format_clock(out, place->next_ms);
    buffer_puts(out, "; this is how it was before");
}

void recording_describe_flaws(buffer *out, const recording *opened, const char *path)
{
    if (opened->damaged_bytes)
        buffer_printf(out, "%s is damaged: %" PRIu64 " bytes are passed over, and leave a gap",
                      path, opened->damaged_bytes);
    if (opened->closed)
        return;
    buffer_separate(out, "; ");
    buffer_printf(out, "%s was cut short, or is still being written; its last whole entry is from ",
                  path);
    moment_format(out, history_last_ms(&opened->past));
}
