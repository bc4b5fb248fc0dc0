#include "config/iniline.h"

#include <string.h>

#include "base/text.h"
#include "base/util.h"
#include "base/words.h"

static const char byte_order_mark[] = "\xef\xbb\xbf";

static bool starts_with(const char *text, size_t size, const char *prefix)
{
    return size >= strlen(prefix) && memcmp(text, prefix, strlen(prefix)) == 0;
}

static int line_of(const char *text, size_t offset)
{
    int line = 1;
    for (size_t i = 0; i < offset; i++)
        line += text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n');
    return line;
}

bool ini_check_encoding(const char *path, const char *text, size_t size, pt_error *error)
{
    const char *zero = memchr(text, 0, size);
    if (starts_with(text, size, "\xff\xfe") || starts_with(text, size, "\xfe\xff") ||
        (zero && zero - text < 2))
        return fail(error, "%s:1: the file is UTF-16; save it as UTF-8", path);
    if (zero)
        return fail(error, "%s:%d: a NUL byte; this is not a text file", path,
                    line_of(text, (size_t)(zero - text)));
    size_t valid = utf8_valid_prefix(text, size);
    if (valid < size)
        return fail(error,
                    "%s:%d: byte 0x%02x is not UTF-8; the file may be Windows-1252: save it "
                    "as UTF-8",
                    path, line_of(text, valid), (unsigned char)text[valid]);
    return true;
}

static bool is_blank(uint32_t code_point)
{
    return code_point == ' ' || code_point == '\t' || code_point == '\f' || code_point == '\v' ||
           code_point == 0xa0 || code_point == 0x202f || code_point == 0x2007 ||
           code_point == 0x3000;
}

size_t ini_take_line(const char **text, size_t *size, buffer *line)
{
    size_t at = 0;
    size_t kept = 0;
    bool in_quotes = false;
    bool escaped = false;
    buffer_truncate(line, 0);
    /* Concatenated files have a byte order mark at the start of each part. */
    while (starts_with(*text + at, *size - at, byte_order_mark))
        at += strlen(byte_order_mark);
    while (at < *size && (*text)[at] != '\n' && (*text)[at] != '\r') {
        uint32_t code_point;
        size_t length = utf8_decode(*text + at, *size - at, &code_point);
        length = MAX(length, 1);
        in_quotes ^= code_point == '"' && !escaped;
        escaped = in_quotes && code_point == '\\' && !escaped;
        if (!is_blank(code_point) || in_quotes)
            buffer_append(line, *text + at, length);
        else if (line->size)
            buffer_puts(line, " ");
        kept = is_blank(code_point) ? kept : line->size;
        at += length;
    }
    buffer_truncate(line, kept);
    size_t end = at + (starts_with(*text + at, *size - at, "\r\n") ? 2 : at < *size);
    *text += end;
    *size -= end;
    return at;
}

bool ini_line_is_plain(const char *line)
{
    while (*line && !(*line & 0x80) && !strchr(";#\"'", *line))
        line++;
    return !*line;
}

/* Skips the quoted text that starts at `at`, appending its content to `out` unless that is NULL.
 * Returns `at` if no quote opens there, and NULL if a double quote is not closed. */
static const char *take_quotes(const char *at, buffer *out)
{
    static const char *const curly[][2] = {{"\xe2\x80\x9c", "\xe2\x80\x9d"},
                                           {"\xe2\x80\x98", "\xe2\x80\x99"}};
    if (*at == '"' || (*at == '\'' && strchr(at + 1, '\'')))
        return quoted_take(at, out);
    for (size_t i = 0; i < COUNT(curly); i++) {
        const char *end = strncmp(at, curly[i][0], 3) == 0 ? strstr(at, curly[i][1]) : NULL;
        if (end && out)
            buffer_append(out, at + 3, (size_t)(end - at) - 3);
        if (end)
            return end + 3;
    }
    return at;
}

bool ini_unwrap_value(const char *raw, buffer *out, bool *quoted)
{
    raw += strspn(raw, " ");
    const char *end = raw;
    bool word_start = true;
    for (const char *at = raw; *at && !(word_start && (*at == ';' || *at == '#'));) {
        const char *after = word_start ? take_quotes(at, NULL) : at;
        if (!after)
            return false;
        word_start = after > at || *at == ' ';
        if (after > at || *at != ' ')
            end = MAX(after, at + 1);
        at = MAX(after, at + 1);
    }
    *quoted = end > raw && take_quotes(raw, NULL) == end;
    if (*quoted)
        take_quotes(raw, out);
    else
        buffer_append(out, raw, (size_t)(end - raw));
    return true;
}

void ini_write_entry(buffer *out, const char *key, const char *value)
{
    buffer line = {0};
    buffer read_back = {0};
    bool quoted;
    for (; *key; key++)
        buffer_append(out, *key == '-' ? "_" : key, 1);
    buffer_puts(out, *value ? " = " : " =");
    const char *rest = value;
    size_t size = strlen(value);
    ini_take_line(&rest, &size, &line);
    if (ini_unwrap_value(buffer_text(&line), &read_back, &quoted) &&
        strcmp(buffer_text(&read_back), value) == 0)
        buffer_puts(out, value);
    else
        quoted_append(out, value);
    buffer_puts(out, "\n");
    buffer_free(&line);
    buffer_free(&read_back);
}
