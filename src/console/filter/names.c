/* Resolves the name in a term: to a built-in column, or to a field or detail of the game's. */
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "base/util.h"
#include "console/filter/tree.h"

static void find_prefixed(row_kind kind, const char *prefix, const char *name, column *out)
{
    char key[2 * COLUMN_KEY_SIZE];
    snprintf(key, sizeof key, "%s.%s", prefix, name);
    column_find(kind, key, out, NULL);
}

/* Also accepts the JSON's spellings: `details.` for `detail.`, and `fields.` for `*.`. */
static void find_dotted(row_kind kind, term *out)
{
    const char *last = strchr(out->name, '.') + 1;
    bool is_detail = kind != ROWS_RECORDS && ascii_ncasecmp(out->name, "detail.", 7) == 0;
    column_find(kind, out->name, is_detail ? &out->detail : &out->field, NULL);
    if (kind != ROWS_RECORDS && ascii_ncasecmp(out->name, "details.", 8) == 0)
        find_prefixed(kind, "detail", last, &out->detail);
    if (kind == ROWS_RECORDS && ascii_ncasecmp(out->name, "fields.", 7) == 0)
        find_prefixed(kind, "*", last, &out->detail);
}

/* A column's key means only that column, unless it yields. Any other name may also be the game's.
 */
static void find_bare(row_kind kind, term *out)
{
    if (column_find(kind, out->name, &out->builtin, NULL) && !out->builtin.yields)
        return;
    const column *builtin = column_find_builtin(kind, out->name);
    if (builtin)
        out->builtin = *builtin;
    if (kind != ROWS_EVENTS)
        find_prefixed(kind, "*", out->name, &out->field);
    if (kind != ROWS_RECORDS)
        find_prefixed(kind, "detail", out->name, &out->detail);
}

bool term_resolve_name(row_kind kind, term *out, pt_error *error)
{
    if (strchr(out->name, '.'))
        find_dotted(kind, out);
    else
        find_bare(kind, out);
    if (out->builtin.value || out->detail.value || out->field.value)
        return true;
    suggestion hint = {.typed = out->name};
    columns_suggest(&hint, kind);
    if (hint.text[0])
        return fail(error, "unknown column \"%s\"%s", out->name, hint.text);
    return column_find(kind, out->name, &out->builtin, error); /* fails, listing the columns */
}

static bool session_has_name(const term *one, row_kind kind, const session_mirror *session)
{
    for (size_t i = 0; i < PT_MAX_TYPES; i++)
        if (session->types[i] && column_field_of(&one->field, session->types[i]) >= 0)
            return true;
    cell_source at = {.session = session};
    at.row = kind == ROWS_PEERS && one->detail.value ? id_map_first(&session->peers) : NULL;
    for (; at.row; at.row = id_map_next(at.row))
        if (column_value(&one->detail, &at).kind != PT_NONE)
            return true;
    return false;
}

bool term_names_game_data(term *one, row_kind kind, const session_mirror *session)
{
    if (!one->field.value || !session)
        return false;
    if (one->cached_mirror != session || one->cached_revision != session->revision)
        one->game_has_name = session_has_name(one, kind, session);
    one->cached_mirror = session;
    one->cached_revision = session->revision;
    return one->game_has_name;
}
