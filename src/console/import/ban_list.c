#include "console/import/ban_list.h"

#include <stdio.h>

#include "app/xalloc.h"
#include "base/text.h"
#include "console/import/ban_fields.h"
#include "console/import/ban_table.h"
#include "storage/json_file.h"
#include "wire/who.h"

#define SPACES " \t\r\n"

static bool starts_comment(const char *text)
{
    return *text == '#' || *text == ';' || strncmp(text, "//", 2) == 0;
}

/* An account may hold spaces and '#', so its comment needs a space on both sides of the '#'. */
static bool add_target(ban_list *self, char *target, pt_error *error)
{
    const char *fields[BAN_FIELDS] = {0};
    who_kind kind = who_kind_of(target);
    if (kind == WHO_ACCOUNT || kind == WHO_ADDRESS)
        target = trim_blanks(strchr(target, ':') + 1);
    char *rest = kind == WHO_ACCOUNT ? strstr(target, " # ") : strpbrk(target, " \t#");
    bool has_more = rest && !starts_comment(rest + strspn(rest, SPACES));
    if (rest)
        *rest = '\0';
    if (has_more || (kind != WHO_ACCOUNT && strpbrk(target, ",;|")))
        return fail(error, "a line is one address, range or account:NAME, and CSV needs a header "
                           "with an address or account column");
    fields[kind == WHO_ACCOUNT ? BAN_FIELD_ACCOUNT : BAN_FIELD_ADDRESS] = trim_blanks(target);
    return ban_list_add(self, fields, error);
}

static bool read_lines(ban_list *self, const char *text, pt_error *error)
{
    for (size_t number = 1; *text; number++) {
        size_t size = strcspn(text, "\r\n");
        char *line = xstrndup(text, size);
        char *target = trim_blanks(line);
        bool ok = !*target || starts_comment(target) || add_target(self, target, error);
        free(line);
        if (!ok)
            return fail_in(error, "line %zu: ", number);
        text += size + line_ending_size(text + size);
    }
    return true;
}

static bool read_object(ban_list *self, json_t *item, pt_error *error)
{
    const char *fields[BAN_FIELDS] = {0}, *key;
    char numbers[BAN_FIELDS][24];
    json_t *value;
    if (!json_is_object(item))
        return fail(error, "it is not an object");
    json_object_foreach (item, key, value) {
        ban_field field = ban_field_named(key);
        if (field == BAN_FIELD_UNKNOWN)
            ban_list_ignore(self, key);
        if (field >= BAN_FIELD_UNUSED || json_is_null(value))
            continue;
        if (!json_is_string(value) && !json_is_integer(value))
            return fail(error, "\"%s\" is not text", key);
        if (fields[field])
            return fail(error, "\"%s\" means the same as another key; remove one", key);
        snprintf(numbers[field], sizeof numbers[field], "%lld", json_integer_value(value));
        fields[field] = json_is_string(value) ? json_string_value(value) : numbers[field];
    }
    return ban_list_add(self, fields, error);
}

static bool read_array(ban_list *self, const json_t *root, pt_error *error)
{
    const json_t *list = json_is_array(root) ? root : json_object_get(root, "bans");
    if (member_number(root, "version") > 1)
        return fail(error, "it is from a later peertop; upgrade to import it");
    if (!json_is_array(list))
        return fail(error, "it is JSON, but neither what `bans --json` prints nor a bans.json");
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!read_object(self, json_array_get(list, i), error))
            return fail_in(error, "ban %zu: ", i + 1);
    return true;
}

static bool read_json(ban_list *self, const char *text, pt_error *error)
{
    json_error_t why;
    json_t *root = json_loads(text, JSON_REJECT_DUPLICATES, &why);
    bool ok = root ? read_array(self, root, error)
                   : fail(error, "line %d: bad JSON: %s", why.line, why.text);
    json_decref(root);
    return ok;
}

/* An IPv6 address may start with a bracket too. */
static bool is_json(const char *text)
{
    text += strspn(text, SPACES);
    if (*text != '[')
        return *text == '{';
    text += 1 + strspn(text + 1, SPACES);
    return !*text || strchr("{]\"", *text);
}

bool ban_list_parse(ban_list *self, const char *text, size_t size, pt_error *error)
{
    csv_reader table;
    size_t valid = MIN(utf8_valid_prefix(text, size), strlen(text));
    if (valid < size) {
        size_t line = 1;
        for (size_t i = 0; i < valid; i++)
            line += line_ending_size(text + i) == 1;
        return fail(error, "line %zu: it is not UTF-8 text; save it as \"CSV UTF-8\"", line);
    }
    text = skip_byte_order_mark(text);
    if (is_json(text))
        return read_json(self, text, error);
    return ban_table_find(text, &table) ? ban_table_read(self, table, error)
                                        : read_lines(self, text, error);
}
