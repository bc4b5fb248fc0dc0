#include "config/iniedit.h"

#include <string.h>

#include "config/inifile.h"
#include "config/iniline.h"

/* Where line `number` starts, or the end of the text. */
static size_t line_start(const buffer *text, int number)
{
    const char *rest = buffer_text(text);
    size_t size = text->size;
    buffer line = {0};
    for (; number > 1 && size > 0; number--)
        ini_take_line(&rest, &size, &line);
    buffer_free(&line);
    return text->size - size;
}

static const char *newline_of(const buffer *text)
{
    const char *first = strpbrk(buffer_text(text), "\r\n");
    return !first || *first == '\n' ? "\n" : first[1] == '\n' ? "\r\n" : "\r";
}

static void splice(buffer *text, size_t from, size_t to, const buffer *middle)
{
    buffer result = {.failed = middle->failed};
    buffer_append(&result, buffer_text(text), from);
    buffer_append(&result, buffer_text(middle), middle->size);
    buffer_append(&result, buffer_text(text) + to, text->size - to);
    buffer_free(text);
    *text = result;
}

static bool is_comment_or_blank(const char *text)
{
    for (size_t blank = 1; blank; text += blank)
        blank = *text == ' ' || *text == '\t' ? 1 : strncmp(text, "\xc2\xa0", 2) == 0 ? 2 : 0;
    return strchr(";#\r\n", *text);
}

/* Where the entry's value ends and its comment may begin: after the shortest prefix of the line
 * that still reads as the whole value. */
static size_t value_end(const buffer *text, size_t start, const ini_entry *entry)
{
    const char *line = buffer_text(text) + start;
    size_t length = strcspn(line, "\r\n");
    size_t end = strcspn(line, "=:") + 1;
    for (; end < length; end++) {
        const char *rest = line;
        size_t size = end;
        buffer cut = {0};
        buffer value = {0};
        bool quoted;
        ini_take_line(&rest, &size, &cut);
        bool same = ini_unwrap_value(buffer_text(&cut) + strcspn(buffer_text(&cut), "=:") + 1,
                                     &value, &quoted) &&
                    quoted == entry->quoted && strcmp(buffer_text(&value), entry->value) == 0;
        buffer_free(&cut);
        buffer_free(&value);
        if (same && is_comment_or_blank(line + end))
            break;
    }
    return start + end;
}

bool ini_edit(buffer *text, const char *path, const char *kind, const char *name, const char *key,
              const char *value, pt_error *error)
{
    ini_file file;
    if (!ini_read_text(path, buffer_text(text), text->size, &file, error))
        return false;
    const char *newline = newline_of(text);
    const ini_section *section = ini_find_named(&file, kind, name);
    const ini_entry *entry = section ? ini_find(section, key) : NULL;
    buffer added = {0};
    size_t from = text->size;
    if (entry) {
        from = line_start(text, entry->line);
    } else if (section) {
        int last = section->count ? section->entries[section->count - 1].line : section->line;
        from = line_start(text, last + 1);
    }
    size_t to = entry ? value_end(text, from, entry) : from;
    if (entry)
        from += strspn(buffer_text(text) + from, " \t");
    else if (from > 0 && !strchr("\r\n", buffer_text(text)[from - 1]))
        buffer_puts(&added, newline);
    if (!section)
        buffer_printf(&added, "%s[%s%s%s]%s", from ? newline : "", kind, *name ? " " : "", name,
                      newline);
    ini_write_entry(&added, key, value);
    buffer_truncate(&added, added.size - 1);
    bool comment_follows = entry && strspn(buffer_text(text) + to, ";#") > 0;
    buffer_puts(&added, comment_follows ? " " : entry ? "" : newline);
    splice(text, from, to, &added);
    buffer_free(&added);
    ini_free(&file);
    if (text->failed)
        return fail_memory(error);
    return true;
}
