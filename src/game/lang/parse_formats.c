#include "game/lang/parse_formats.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/parse.h"
#include "game/lang/parse_values.h"

/* Takes one byte of a separator, which may be \t, \n, \r or \0. */
static char take_byte(const char **text)
{
    static const char letters[] = "tnr0";
    const char *at = *text;
    const char *letter = at[0] == '\\' && at[1] ? strchr(letters, at[1]) : NULL;
    *text += letter ? 2 : 1;
    return *(letter ? &"\t\n\r"[letter - letters] : at);
}

static bool parse_separator(compiler *self, separator *out)
{
    const char *text = token_take(self);
    if (*text++ != '"' || !*text)
        return fail(self->error, "write the separator in double quotes: split by = \"|\"");
    while (*text && out->size < sizeof out->bytes)
        out->bytes[out->size++] = take_byte(&text);
    if (*text)
        return fail(self->error, "a separator has at most %d bytes", MAX_SEPARATOR);
    return true;
}

bool parse_format(compiler *self, step *out)
{
    if (out->kind == STEP_PARSE && !(name_equal(out->subject, "as") && token_accept(self, "json")))
        return fail(self->error, "write: parse as = json");
    if (out->kind == STEP_SPLIT && !name_equal(out->subject, "by"))
        return fail(self->error, "write: split by = \"|\"");
    if (out->kind == STEP_SPLIT && !parse_separator(self, &out->separator))
        return false;
    if (name_equal(token_peek(self), "if"))
        return fail(self->error, "%s cannot have an \"if\"; put it in a group that has", out->key);
    return true;
}

/* These return where the part ends, or NULL if it is malformed. */
static const char *take_index(const char *at, json_path_part *out)
{
    char *end;
    out->index = strtoul(at + 1, &end, 10);
    return isdigit((unsigned char)at[1]) && *end == ']' && out->index <= MAX_JSON_INDEX ? end + 1
                                                                                        : NULL;
}

static const char *take_key(compiler *self, const char *at, json_path_part *out)
{
    char *key = compiler_alloc(self, strlen(at), 1);
    out->key = key;
    for (; *at && *at != '.' && *at != '['; at++) {
        at += at[0] == '\\' && at[1];
        *key++ = *at;
    }
    return *out->key ? at : NULL;
}

bool parse_json_path(compiler *self, json_path *out)
{
    const char *text = token_take(self);
    if (*text++ != '"')
        return fail(self->error, "write the path in double quotes: at \"player.items[0]\"");
    *out = (json_path){.parts = compiler_alloc(self, MAX_JSON_PATH, sizeof *out->parts),
                       .names_item = strcmp(text, "#") == 0};
    const char *at = out->names_item ? "" : text;
    while (at && *at && out->count < MAX_JSON_PATH) {
        json_path_part *part = &out->parts[out->count++];
        if (*at == '[')
            at = take_index(at, part);
        else if (at == text)
            at = take_key(self, at, part);
        else
            at = *at == '.' ? take_key(self, at + 1, part) : NULL;
    }
    if (!at || *at)
        return fail(
            self->error,
            "\"%s\" is not a path such as \"player.items[0]\", of at most %d parts and with "
            "indexes up to %d",
            text, MAX_JSON_PATH, MAX_JSON_INDEX);
    return true;
}

json_path json_path_of_key(compiler *self, const char *key)
{
    json_path path = {.parts = compiler_alloc(self, 1, sizeof *path.parts), .count = 1};
    path.parts->key = key;
    return path;
}

/* Why the step itself cannot be used in this format, or NULL. */
static const char *own_misfit(const step *one, input_format format)
{
    bool is_field = one->kind == STEP_FIELD;
    if (format == FORMAT_BINARY && is_field && !one->type.read)
        return "is read from text, so it needs \"split by\" or \"parse as\" above it; for a binary "
               "number use a type such as i32";
    if (format != FORMAT_JSON)
        return one->has_path ? "has \"at\", which needs \"parse as = json\" above it" : NULL;
    if (is_field && !one->type.in_text)
        return "is in JSON, where the types are text, int, uint, float, bool and vec2 to vec4";
    if (one->kind == STEP_PACKETS || one->kind == STEP_SPLIT || one->kind == STEP_PARSE)
        return "cannot be used inside JSON";
    if (one->size.count || one->until.count || one->pad || one->peek || one->counts_rest)
        return "is in JSON, where size, until, pad, peek and counts rest have no meaning";
    return NULL;
}

static misfit find_misfit(const step *one, input_format format)
{
    const char *why = own_misfit(one, format);
    if (!why && (one->kind == STEP_GROUP || one->kind == STEP_INCLUDE))
        return one->layout->misfits[format];
    return (misfit){.key = one->key, .why = why};
}

/* A group takes its format from where it is used, so its misfits are reported there. */
bool check_format(compiler *self, layout *owner, step *added)
{
    added->format = owner->format;
    for (input_format format = FORMAT_BINARY; format < FORMAT_INHERITED; format++) {
        misfit found = find_misfit(added, format);
        if (found.why && owner->format == format)
            return fail(self->error, "\"%s\" %s", found.key, found.why);
        if (found.why && owner->format == FORMAT_INHERITED && !owner->misfits[format].why)
            owner->misfits[format] = found;
    }
    const layout *included = added->kind == STEP_INCLUDE ? added->layout : NULL;
    if (included && included->opens && added->only_if.count)
        return fail(self->error, "[group %s] has \"%s\", so including it cannot have an \"if\"",
                    included->name, included->opens->key);
    if (included && included->opens)
        owner->format = included->format;
    else if (added->kind == STEP_SPLIT || added->kind == STEP_PARSE)
        owner->format = added->kind == STEP_SPLIT ? FORMAT_SEPARATED : FORMAT_JSON;
    if (!owner->opens && owner->format != added->format)
        owner->opens = included ? included->opens : added;
    return true;
}
