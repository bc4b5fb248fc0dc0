#include "config/inifile.h"

#include <ini.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/parse.h"
#include "base/suggest.h"
#include "base/text.h"
#include "config/iniline.h"
#include "os/fs.h"

enum { MAX_SECTIONS = 2048, MAX_ENTRIES = 1024, MAX_KEY_SIZE = 128 /* with its = */ };

/* inih parses the entries. As distributions build it, it also splits lines over 199 bytes, cuts
 * section names, hides empty sections, takes an indented line for a continuation and ignores
 * quotes. So next_line() reads section headers itself, and passes inih only the key of an entry
 * whose value inih would misread. */
typedef struct parser {
    const char *text;
    size_t size;
    buffer line;
    int number;
    bool pending;  /* inih has `line` and has not called back; it never does for a syntax error */
    bool key_only; /* inih was given `line` without its value */
    bool failed;
    ini_file *file;
    pt_error *error;
} parser;

#define parse_error(self, ...)                                                                     \
    ((self)->failed = true, error_set((self)->error, __VA_ARGS__),                                 \
     fail_in((self)->error, "%s:%d: ", (self)->file->path, (self)->number))

static char *trimmed_copy(const char *start, const char *end)
{
    start += strspn(start, " ");
    while (end > start && end[-1] == ' ')
        end--;
    if (end - start >= 2 && *start == '"' && end[-1] == '"') {
        start++;
        end--;
    }
    return text_prefix(start, end > start ? (size_t)(end - start) : 0);
}

static bool add_section(parser *self, const char *line)
{
    ini_file *file = self->file;
    const char *close = strchr(line, ']');
    if (!close)
        return parse_error(self, "this section header has no closing ]");
    if (!strchr(";#", close[1 + strspn(close + 1, " ")]))
        return parse_error(self, "text follows the section header; put it on a line of its own");
    if (file->count == MAX_SECTIONS)
        return parse_error(self, "more than %d sections", MAX_SECTIONS);
    ini_section *sections = array_grow(file->sections, file->count, sizeof *sections);
    if (!sections)
        return parse_error(self, "out of memory");
    file->sections = sections;
    const char *kind = line + 1 + strspn(line + 1, " ");
    const char *name = kind + strcspn(kind, " ]");
    ini_section *added = &sections[file->count++];
    *added = (ini_section){.kind = trimmed_copy(kind, name),
                           .name = trimmed_copy(name, close),
                           .line = self->number,
                           .path = file->path};
    if (!added->kind || !added->name)
        return parse_error(self, "out of memory");
    const ini_section *first = ini_find_named(file, added->kind, added->name);
    if (first != added)
        return parse_error(self, "%.*s is already on line %d; merge the two",
                           (int)(close - line) + 1, line, first->line);
    return true;
}

static bool add_entry(parser *self, const char *key, const char *inih_value)
{
    const char *line = buffer_text(&self->line);
    if (!*key)
        return parse_error(self, "the key is missing before the =");
    if (self->file->count == 0)
        return parse_error(self, "%s comes before any [section]", key);
    ini_section *section = &self->file->sections[self->file->count - 1];
    if (section->count == MAX_ENTRIES)
        return parse_error(self, "more than %d keys in one section", MAX_ENTRIES);
    ini_entry *entries = array_grow(section->entries, section->count, sizeof *entries);
    if (!entries)
        return parse_error(self, "out of memory");
    section->entries = entries;
    ini_entry *added = &entries[section->count++];
    buffer value = {0};
    bool closed = true;
    if (self->key_only)
        closed = ini_unwrap_value(line + strcspn(line, "=:") + 1, &value, &added->quoted);
    else
        buffer_puts(&value, inih_value);
    added->key = strdup(key);
    added->value = buffer_take(&value);
    added->line = self->number;
    if (!closed)
        return parse_error(self, "a quote in the value of %s is not closed", key);
    if (!added->key || !added->value)
        return parse_error(self, "out of memory");
    return true;
}

static int on_entry(void *user, const char *section, const char *key, const char *value)
{
    parser *self = user;
    (void)section;
    self->pending = false;
    return add_entry(self, key, value);
}

/* inih's reader, in the manner of fgets(). It ends the input at the first error. */
static char *next_line(char *out, int capacity, void *user)
{
    parser *self = user;
    while (!self->failed && !self->pending && self->size > 0) {
        self->number++;
        size_t length = ini_take_line(&self->text, &self->size, &self->line);
        const char *line = buffer_text(&self->line);
        if (self->line.failed) {
            (void)parse_error(self, "out of memory");
        } else if (length > INI_LONGEST_LINE) {
            (void)parse_error(self, "the line is over %d bytes long", INI_LONGEST_LINE);
        } else if (*line == '[') {
            add_section(self, line);
        } else if (!strchr(";#", *line)) {
            size_t key_size = strcspn(line, "=:") + 1;
            /* inih takes a line that fills its buffer to be cut short. */
            self->key_only = !ini_line_is_plain(line) || self->line.size + 1 >= (size_t)capacity ||
                             key_size > MAX_KEY_SIZE;
            self->pending = true;
            snprintf(out, (size_t)capacity, "%.*s",
                     (int)(self->key_only ? MIN(key_size, MAX_KEY_SIZE) : self->line.size), line);
            return out;
        }
    }
    return NULL;
}

bool ini_read_text(const char *path, const char *text, size_t size, ini_file *out, pt_error *error)
{
    *out = (ini_file){0};
    if (!ini_check_encoding(path, text, size, error))
        return false;
    out->path = strdup(path);
    if (!out->path)
        return fail_memory(error);
    parser self = {.text = text, .size = size, .file = out, .error = error};
    ini_parse_stream(next_line, &self, on_entry, &self);
    if (self.pending && !self.failed)
        (void)parse_error(&self,
                          "expected \"key = value\", a [section] or a ; comment, not \"%.60s\"",
                          buffer_text(&self.line));
    buffer_free(&self.line);
    if (self.failed)
        ini_free(out);
    return !self.failed;
}

bool ini_read(const char *path, ini_file *out, pt_error *error)
{
    buffer text = {0};
    *out = (ini_file){0};
    bool ok = os_read_file(path, INI_MAX_FILE, &text, error);
    if (ok)
        ok = ini_read_text(path, buffer_text(&text), text.size, out, error);
    buffer_free(&text);
    return ok;
}

void ini_free(ini_file *file)
{
    for (size_t i = 0; i < file->count; i++) {
        ini_section *section = &file->sections[i];
        for (size_t j = 0; j < section->count; j++) {
            free(section->entries[j].key);
            free(section->entries[j].value);
        }
        free(section->entries);
        free(section->kind);
        free(section->name);
    }
    free(file->sections);
    free(file->path);
    *file = (ini_file){0};
}

const ini_section *ini_find_named(const ini_file *file, const char *kind, const char *name)
{
    for (size_t i = 0; i < file->count; i++)
        if (name_equal(file->sections[i].kind, kind) &&
            (!name || strcmp(file->sections[i].name, name) == 0))
            return &file->sections[i];
    return NULL;
}

const ini_entry *ini_find(const ini_section *section, const char *key)
{
    for (size_t i = 0; i < section->count; i++)
        if (name_equal(section->entries[i].key, key))
            return &section->entries[i];
    return NULL;
}

bool ini_same_section(const ini_section *a, const ini_section *b)
{
    bool same =
        name_equal(a->kind, b->kind) && strcmp(a->name, b->name) == 0 && a->count == b->count;
    for (size_t i = 0; same && i < a->count; i++)
        same = name_equal(a->entries[i].key, b->entries[i].key) &&
               strcmp(a->entries[i].value, b->entries[i].value) == 0 &&
               a->entries[i].quoted == b->entries[i].quoted;
    return same;
}

static size_t next_of_kind(const ini_file *file, size_t from, const char *kind)
{
    while (kind && from < file->count && !name_equal(file->sections[from].kind, kind))
        from++;
    return from;
}

bool ini_same_sections(const ini_file *a, const ini_file *b, const char *kind)
{
    for (size_t i = 0, j = 0;; i++, j++) {
        i = next_of_kind(a, i, kind);
        j = next_of_kind(b, j, kind);
        if (i == a->count || j == b->count)
            return i == a->count && j == b->count;
        if (!ini_same_section(&a->sections[i], &b->sections[j]))
            return false;
    }
}

bool ini_unique_keys(const ini_section *section, pt_error *error)
{
    for (size_t i = 0; i < section->count; i++) {
        const ini_entry *entry = &section->entries[i];
        const ini_entry *first = ini_find(section, entry->key);
        if (first != entry)
            return ini_fail(error, section, entry->line, "%s is already set on line %d; keep one",
                            entry->key, first->line);
    }
    return true;
}

static bool check_naming(const ini_section *section, const char *placeholder, pt_error *error)
{
    if (placeholder && !*section->name)
        return ini_fail(error, section, section->line, "[%s] needs a name: [%s %s]", section->kind,
                        section->kind, placeholder);
    if (!placeholder && *section->name)
        return ini_fail(error, section, section->line, "[%s] takes no name", section->kind);
    return true;
}

int ini_section_kind(const ini_section *section, const char *kinds, pt_error *error)
{
    suggestion hint = {.typed = section->kind};
    buffer known = {0};
    char kind[PT_MAX_NAME + 1];
    for (int position = 0; list_next(&kinds, kind, sizeof kind); position++) {
        buffer_printf(&known, "%s[%s]", position ? ", " : "; this file takes ", kind);
        char *placeholder = strchr(kind, ' ');
        if (placeholder)
            *placeholder++ = '\0';
        suggest(&hint, kind);
        if (name_equal(kind, section->kind)) {
            buffer_free(&known);
            return check_naming(section, placeholder, error) ? position : -1;
        }
    }
    (void)ini_fail(error, section, section->line, "unknown section [%s]%s", section->kind,
                   hint.text[0] ? hint.text : buffer_text(&known));
    buffer_free(&known);
    return -1;
}
