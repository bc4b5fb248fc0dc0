#include "console/filter/quantity.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/parse.h"
#include "base/text.h"
#include "base/util.h"

enum { WORD_SIZE = 64 };

#define DIGITS "0123456789"

static const struct unit_row {
    const char *spellings;
    unit base;
    double worth;
} unit_rows[] = {
    {"us,µs,μs", UNIT_MS, 0.001},
    {"ms,msec,msecs,millisecond,milliseconds", UNIT_MS, 1},
    {"s,sec,secs,second,seconds", UNIT_MS, 1e3},
    {"m,min,mins,minute,minutes", UNIT_MS, 60e3},
    {"h,hr,hrs,hour,hours", UNIT_MS, 3600e3},
    {"d,day,days", UNIT_MS, 86400e3},
    {"w,week,weeks", UNIT_MS, 7 * 86400e3},
    {"mo,month,months", UNIT_MS, 30 * 86400e3},
    {"y,year,years", UNIT_MS, 365 * 86400e3},
    {"%,pct,percent", UNIT_PERCENT, 1},
    {"B,byte,bytes", UNIT_BYTES, 1},
    {"kB", UNIT_BYTES, 1e3},
    {"MB", UNIT_BYTES, 1e6},
    {"GB", UNIT_BYTES, 1e9},
    {"KiB", UNIT_BYTES, 0x1p10},
    {"MiB", UNIT_BYTES, 0x1p20},
    {"GiB", UNIT_BYTES, 0x1p30},
    {"B/s,byte/s,bytes/s", UNIT_BYTES_PER_S, 1},
    {"kB/s", UNIT_BYTES_PER_S, 1e3},
    {"MB/s", UNIT_BYTES_PER_S, 1e6},
    {"GB/s", UNIT_BYTES_PER_S, 1e9},
    {"KiB/s", UNIT_BYTES_PER_S, 0x1p10},
    {"MiB/s", UNIT_BYTES_PER_S, 0x1p20},
    {"GiB/s", UNIT_BYTES_PER_S, 0x1p30},
    {"bit/s,bps", UNIT_BYTES_PER_S, 0.125},
    {"kbit/s,kbps", UNIT_BYTES_PER_S, 125},
    {"Mbit/s,Mbps", UNIT_BYTES_PER_S, 125e3},
    {"Gbit/s,Gbps", UNIT_BYTES_PER_S, 125e6},
};

unit unit_of_name(const char *name)
{
    static const struct {
        const char *ending;
        unit is;
    } endings[] = {{"bytes_per_s", UNIT_BYTES_PER_S},
                   {"per_s", UNIT_NONE},
                   {"bytes", UNIT_BYTES},
                   {"ms", UNIT_MS},
                   {"s", UNIT_S},
                   {"seconds", UNIT_S},
                   {"pct", UNIT_PERCENT},
                   {"percent", UNIT_PERCENT}};
    for (const char *rest = name; (rest = strpbrk(rest, "_-"));) {
        rest++;
        for (size_t i = 0; i < COUNT(endings); i++)
            if (name_equal(rest, endings[i].ending))
                return endings[i].is;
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

/* How many of `into` one of the word is; 0 if it does not fit. */
static double worth_in(const char *word, unit into)
{
    const struct unit_row *row = find_unit(word);
    if (!row || strcmp(word, "M") == 0) /* minutes, months or millions */
        return 0;
    if (row->base == UNIT_MS && into == UNIT_S)
        return row->worth / 1000;
    /* A rate's column shows "4.1 kB", with the "/s" in its title. */
    bool fits = row->base == into || (row->base == UNIT_BYTES && into == UNIT_BYTES_PER_S);
    return fits ? row->worth : 0;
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
    double unused;
    return take_number(text, &unused);
}

/* Hours, minutes and seconds, as a span is shown. */
static const char *take_span(const char *text, double *seconds)
{
    size_t hours = strspn(text, DIGITS);
    struct tm parts = {0};
    const char *rest = hours > 0 ? strptime(text + hours, ":%M:%S", &parts) : NULL;
    *seconds = strtod(text, NULL) * 3600 + parts.tm_min * 60 + parts.tm_sec;
    return rest;
}

static const char *take_part(const char *text, unit into, double *out)
{
    char word[WORD_SIZE];
    const char *rest = take_span(text, out);
    if (rest) {
        *out *= worth_in("s", into);
        return worth_in("s", into) > 0 ? rest : NULL;
    }
    if (!(rest = take_number(text, out)))
        return NULL;
    size_t size = strcspn(rest, DIGITS " ");
    text_clean(word, sizeof word, rest, size);
    *out *= worth_in(word, into);
    return worth_in(word, into) > 0 ? rest + size : NULL;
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
    /* So that 1.1 s is 1100 ms, and not a little more. */
    char rounded[WORD_SIZE];
    snprintf(rounded, sizeof rounded, "%.15g", sum);
    *out = strtod(rounded, NULL);
    return !*text && isfinite(*out);
}

static int64_t ms_of_day(const struct tm *parts)
{
    return (int64_t)((parts->tm_hour * 60 + parts->tm_min) * 60 + parts->tm_sec) * 1000;
}

/* Leaves the fraction of a second, and the length that the text stands for, in `out`. */
static const char *take_time_of_day(const char *text, struct tm *parts, time_spec *out)
{
    const char *rest = strptime(text, "%H:%M", parts);
    if (rest && *rest == ':')
        rest = strptime(rest + 1, "%S", parts);
    out->until_ms = 1000;
    if (!rest || *rest != '.')
        return rest;
    size_t digits = strspn(++rest, DIGITS);
    for (size_t i = 0; i < MIN(digits, 3); i++) {
        out->until_ms /= 10;
        out->from_ms += (rest[i] - '0') * out->until_ms;
    }
    out->until_ms += out->from_ms;
    return rest + digits;
}

static int64_t local_ms(struct tm parts)
{
    parts.tm_isdst = -1;
    return (int64_t)mktime(&parts) * 1000;
}

bool time_spec_parse(const char *text, time_spec *out)
{
    struct tm parts = {0};
    struct tm zone = {0};
    const char *rest = strptime(text, "%Y-%m-%d", &parts);
    *out = (time_spec){.any_day = !rest};
    if (rest && !*rest) {
        out->from_ms = local_ms(parts);
        parts.tm_mday++;
        out->until_ms = local_ms(parts);
        return true;
    }
    if ((rest && !strchr("Tt ", *rest)) ||
        !(rest = take_time_of_day(rest ? rest + 1 : text, &parts, out)))
        return false;
    int64_t start_ms = out->any_day ? ms_of_day(&parts) : local_ms(parts);
    if (*rest && !out->any_day) {
        rest = strptime(rest, "%z", &zone);
        start_ms = ((int64_t)timegm(&parts) - zone.tm_gmtoff) * 1000;
    }
    out->from_ms += start_ms;
    out->until_ms += start_ms;
    return rest && !*rest;
}

int time_spec_compare(int64_t wall_ms, const time_spec *spec)
{
    time_t seconds = (time_t)(wall_ms / 1000);
    struct tm parts;
    if (spec->any_day && localtime_r(&seconds, &parts))
        wall_ms = ms_of_day(&parts) + wall_ms % 1000;
    return (wall_ms >= spec->until_ms) - (wall_ms < spec->from_ms);
}
