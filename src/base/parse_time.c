#include "base/parse_time.h"

#include <string.h>

#define SPACES " \t\n\v\f\r"
#define DIGITS "0123456789"

/* Reads up to `width` digits, and stops early where another would have to exceed `most`. */
static const char *parse_field(const char *text, int width, int least, int most, int *out)
{
    text += strspn(text, SPACES);
    size_t digits = strspn(text, DIGITS);
    int value = 0;
    for (int i = 0; i < width && (size_t)i < digits && value * 10 <= most; i++)
        value = value * 10 + *text++ - '0';
    if (digits == 0 || value < least || value > most)
        return NULL;
    *out = value;
    return text;
}

const char *parse_time_fields(const char *text, const char *format, struct tm *out)
{
    static const char letters[] = "YmdHMS";
    const struct {
        int *member;
        int width, least, most, base;
    } fields[] = {{.member = &out->tm_year, .width = 4, .most = 9999, .base = 1900},
                  {.member = &out->tm_mon, .width = 2, .least = 1, .most = 12, .base = 1},
                  {.member = &out->tm_mday, .width = 2, .least = 1, .most = 31},
                  {.member = &out->tm_hour, .width = 2, .most = 23},
                  {.member = &out->tm_min, .width = 2, .most = 59},
                  {.member = &out->tm_sec, .width = 2, .most = 61}};
    for (; text && *format; format++) {
        if (*format != '%') {
            text = *text == *format ? text + 1 : NULL;
            continue;
        }
        size_t i = (size_t)(strchr(letters, *++format) - letters);
        text =
            parse_field(text, fields[i].width, fields[i].least, fields[i].most, fields[i].member);
        if (text)
            *fields[i].member -= fields[i].base;
    }
    return text;
}

static int two_digits(const char *text)
{
    return (text[0] - '0') * 10 + text[1] - '0';
}

const char *parse_utc_offset(const char *text, long *seconds)
{
    text += strspn(text, SPACES);
    *seconds = 0;
    if (*text == 'Z')
        return text + 1;
    if ((*text != '+' && *text != '-') || strspn(text + 1, DIGITS) < 2)
        return NULL;
    long sign = *text == '-' ? -1 : 1;
    *seconds = sign * two_digits(text + 1) * 3600;
    text += 3;
    const char *minutes = text + (*text == ':');
    size_t digits = strspn(minutes, DIGITS);
    if (digits == 0)
        return text;
    if (digits == 1 || two_digits(minutes) > 59)
        return NULL;
    *seconds += sign * two_digits(minutes) * 60;
    return minutes + 2;
}
