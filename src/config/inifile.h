/* Reads an INI file into sections and entries, each with its line number for error messages. */
#ifndef CONFIG_INIFILE_H
#define CONFIG_INIFILE_H

#include "base/util.h"

enum { INI_MAX_FILE = 1 << 20, INI_LONGEST_LINE = 4096 };

typedef struct ini_entry {
    char *key;   /* as written; compare it with name_equal() */
    char *value; /* without its comment, and without quotes that enclose all of it */
    bool quoted;
    int line;
} ini_entry;

/* `[session friday]` has the kind "session" and the name "friday"; `[console]` has the name "". */
typedef struct ini_section {
    char *kind;
    char *name;
    int line;
    const char *path; /* points at ini_file.path */
    ini_entry *entries;
    size_t count;
} ini_section;

typedef struct ini_file {
    char *path;
    ini_section *sections;
    size_t count;
} ini_file;

/* Errors start with "path:line: ". After a failure there is nothing to free. A repeated section is
 * an error; a repeated key is not, until the caller checks with ini_unique_keys(). */
bool ini_read(const char *path, ini_file *out, pt_error *error);
/* `path` is used only in error messages. */
bool ini_read_text(const char *path, const char *text, size_t size, ini_file *out, pt_error *error);
void ini_free(ini_file *file);

/* Each returns the first match, or NULL. A NULL `name` matches any. */
const ini_section *ini_find_named(const ini_file *file, const char *kind, const char *name);
#define ini_find_section(file, kind) ini_find_named(file, kind, NULL)
const ini_entry *ini_find(const ini_section *section, const char *key);

/* Whether the sections of this kind, or with NULL all of them, say the same in the same order. */
bool ini_same_sections(const ini_file *a, const ini_file *b, const char *kind);
bool ini_same_section(const ini_section *a, const ini_section *b);

bool ini_unique_keys(const ini_section *section, pt_error *error);
/* The position of the section's kind in a list such as "console,session NAME", where a second word
 * means that the section needs a name. Returns -1, with an error, if it matches none. */
int ini_section_kind(const ini_section *section, const char *kinds, pt_error *error);

/* ini_blame() puts "path:line: " before the error that is set; ini_fail() sets one first. Both
 * evaluate to false. */
#define ini_blame(error, section, line) fail_in(error, "%s:%d: ", (section)->path, line)
#define ini_fail(error, section, line, ...)                                                        \
    (error_set(error, __VA_ARGS__), ini_blame(error, section, line))

#endif
