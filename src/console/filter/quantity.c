#include "console/filter/quantity.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/parse.h"
#include "base/parse_time.h"
#include "base/text.h"
#include "base/util.h"
#include "console/text/time_spec.h"
#include "os/clock.h"

enum { WORD_SIZE = 64 };

#define DIGITS "0123456789"

static const struct unit_row {
    const char *spellings;
    unit base;
    double factor;
} unit_rows[] = {
    {.spellings = "us,µs,μs", .base = UNIT_MS, .factor = 0.001},
    {.spellings = "ms,msec,msecs,millisecond,milliseconds", .base = UNIT_MS, .factor = 1},
    {.spellings = "s,sec,secs,second,seconds", .base = UNIT_MS, .factor = 1e3},
    {.spellings = "m,min,mins,minute,minutes", .base = UNIT_MS, .factor = 60e3},
    {.spellings = "h,hr,hrs,hour,hours", .base = UNIT_MS, .factor = 3600e3},
    {.spellings = "d,day,days", .base = UNIT_MS, .factor = 86400e3},
    {.spellings = "w,week,weeks", .base = UNIT_MS, .factor = 7 * 86400e3},
    {.spellings = "mo,month,months", .base = UNIT_MS, .factor = 30 * 86400e3},
    {.spellings = "y,year,years", .base = UNIT_MS, .factor = 365 * 86400e3},
    {.spellings = "%,pct,percent", .base = UNIT_PERCENT, .factor = 1},
    {.spellings = "B,byte,bytes", .base = UNIT_BYTES, .factor = 1},
    {.spellings = "kB", .base = UNIT_BYTES, .factor = 1e3},
    {.spellings = "MB", .base = UNIT_BYTES, .factor = 1e6},
    {.spellings = "GB", .base = UNIT_BYTES, .factor = 1e9},
    {.spellings = "KiB", .base = UNIT_BYTES, .factor = 0x1p10},
    {.spellings = "MiB", .base = UNIT_BYTES, .factor = 0x1p20},
    {.spellings = "GiB", .base = UNIT_BYTES, .factor = 0x1p30},
    {.spellings = "B/s,byte/s,bytes/s", .base = UNIT_BYTES_PER_S, .factor = 1},
    {.spellings = "kB/s", .base = UNIT_BYTES_PER_S, .factor = 1e3},
    {.spellings = "MB/s", .base = UNIT_BYTES_PER_S, .factor = 1e6},
    {.spellings = "GB/s", .base = UNIT_BYTES_PER_S, .factor = 1e9},
    {.spellings = "KiB/s", .base = UNIT_BYTES_PER_S, .factor = 0x1p10},
    {.spellings = "MiB/s", .base = UNIT_BYTES_PER_S, .factor = 0x1p20},
    {.spellings = "GiB/s", .base = UNIT_BYTES_PER_S, .factor = 0x1p30},
    {.spellings = "bit/s,bps", .base = UNIT_BYTES_PER_S, .factor = 0.125},
    {.spellings = "kbit/s,kbps", .base = UNIT_BYTES_PER_S, .factor = 125},
    {.spellings = "Mbit/s,Mbps", .base = UNIT_BYTES_PER_S, .factor = 125e3},
    {.spellings = "Gbit/s,Gbps", .base = UNIT_BYTES_PER_S, .factor = 125e6},
};

unit unit_of_name(const char *name)
{
    static const struct {
        const char *spellings;
        unit implied;
    } suffixes[] = {{.spellings = "bytes_per_s", .implied = UNIT_BYTES_PER_S},
                    {.spellings = "per_s", .implied = UNIT_NONE},
                    {.spellings = "bytes", .implied = UNIT_BYTES},
                    {.spellings = "ms", .implied = UNIT_MS},
                    {.spellings = "s,seconds", .implied = UNIT_S},
                    {.spellings = "pct,percent", .implied = UNIT_PERCENT}};
    for (const char *rest = name; (rest = strpbrk(rest, "_-"));) {
        rest++;
        for (size_t i = 0; i < COUNT(suffixes); i++)
            if (list_find(suffixes[i].spellings, rest) >= 0)
                return suffixes[i].implied;
    }
    return UNIT_NONE;
}

const char *unit_examples(unit of)
{
    static const char *const examples[] = {
        [UNIT_NONE] = "no unit",       [UNIT_MS] = "ms, s or min",
        [UNIT_S] = "s, min, h or d",   [UNIT_PERCENT] = "%",
        [UNIT_BYTES] = "B, kB or KiB", [UNIT_BYTES_PER_S] = "B/s, kB/s, KiB/s or kbit/s"};
    return examples[of];
}

static const struct unit_row *find_unit(const char *word)
{
    for (const struct unit_row *row = unit_rows; row < unit_rows + COUNT(unit_rows); row++)
        if (list_find(row->spellings, word) >= 0)
            return row;
    return NULL;
}

bool is_unit_word(const char *word)
{
    return find_unit(word) != NULL;
}

/* The factor that converts the word's unit to `into`; 0 if they are incompatible. */
static double factor_to(const char *word, unit into)
{
    const struct unit_row *row = find_unit(word);
    if (!row || strcmp(word, "M") == 0) /* ambiguous: minutes, months or millions */
        return 0;
    if (row->base == UNIT_MS && into == UNIT_S)
        return row->factor / 1000;
    /* A rate's column shows "4.1 kB", with the "/s" in its title. */
    bool fits = row->base == into || (row->base == UNIT_BYTES && into == UNIT_BYTES_PER_S);
    return fits ? row->factor : 0;
}

static const char *take_number(const char *text, double *out)
{
    char digits[WORD_SIZE];
    size_t size = strspn(text, DIGITS "+-.eE");
    while (size > 0 && tolower((unsigned char)text[size - 1]) == 'e')
        size--;
    if (size >= sizeof digits)
        return NULL;
    text_clean(digits, sizeof digits, text, size);
    return parse_real(digits, out) ? text + size + strspn(text + size, " ") : NULL;
}

const char *quantity_suffix(const char *text)
{
    return take_number(text, &(double){0});
}

/* Parses H:MM:SS, the form in which durations are shown. */
static const char *take_duration(const char *text, double *seconds)
{
    size_t hours = strspn(text, DIGITS);
    struct tm parts = {0};
    const char *rest = hours > 0 ? parse_time_fields(text + hours, ":%M:%S", &parts) : NULL;
    *seconds = strtod(text, NULL) * 3600 + parts.tm_min * 60 + parts.tm_sec;
    return rest;
}

static const char *take_part(const char *text, unit into, double *out)
{
    char word[WORD_SIZE];
    const char *rest = take_duration(text, out);
    if (rest) {
        *out *= factor_to("s", into);
        return factor_to("s", into) > 0 ? rest : NULL;
    }
    if (!(rest = take_number(text, out)))
        return NULL;
    size_t size = strcspn(rest, DIGITS " ");
    text_clean(word, sizeof word, rest, size);
    *out *= factor_to(word, into);
    return factor_to(word, into) > 0 ? rest + size : NULL;
}

bool quantity_parse(const char *text, unit into, double *out)
{
    double sum = 0;
    do {
        double part;
        if (!(text = take_part(text, into, &part)))
            return false;
        sum += part;
        text += strspn(text, " ");
    } while (*text && (into == UNIT_MS || into == UNIT_S));
    /* Round, so that 1.1 s is exactly 1100 ms. */
    char rounded[WORD_SIZE];
    snprintf(rounded, sizeof rounded, "%.15g", sum);
    *out = strtod(rounded, NULL);
    return !*text && isfinite(*out);
}

static int64_t ms_of_day(const struct tm *parts)
{
    return (int64_t)((parts->tm_hour * 60 + parts->tm_min) * 60 + parts->tm_sec) * 1000;
}

bool time_range_parse(const char *text, time_range *out)
{
    struct tm day = {0};
    typed_time typed;
    const char *rest = parse_time_fields(text, "%Y-%m-%d", &day);
    *out = (time_range){.any_day = !rest};
    if (rest && !*rest) {
        out->from_ms = os_local_seconds(day) * 1000;
        day.tm_mday++;
        out->until_ms = os_local_seconds(day) * 1000;
        return true;
    }
    if (!typed_time_parse(text, &typed) || (typed.has_offset && out->any_day))
        return false;
    int64_t start_ms = out->any_day       ? ms_of_day(&typed.parts)
                       : typed.has_offset ? (os_utc_seconds(typed.parts) - typed.offset) * 1000
                                          : os_local_seconds(typed.parts) * 1000;
    out->from_ms = start_ms + MAX(typed.ms, 0);
    out->until_ms = out->from_ms + typed.step_ms;
    return true;
}

int time_range_compare(int64_t wall_ms, const time_range *range)
{
    struct tm parts;
    if (range->any_day && os_local_time(wall_ms / 1000, &parts))
        wall_ms = ms_of_day(&parts) + wall_ms % 1000;
    return (wall_ms >= range->until_ms) - (wall_ms < range->from_ms);
}
