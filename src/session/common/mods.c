#include "session/common/mods.h"

#include <string.h>

#include "base/parse.h"
#include "base/text.h"
#include "base/util.h"
#include "wire/message.h"

enum { MAX_LISTED_BYTES = 320 }; /* so that the list fits in a close message */

const char *const label_names[LABEL_COUNT] = {"build", "content", "mod"};

bool labels_copy(label_set *out, const pt_labels *labels, pt_error *error)
{
    const char *given[LABEL_COUNT] = {labels->build, labels->content, labels->mod};
    for (size_t i = 0; i < LABEL_COUNT; i++) {
        if (given[i] && strlen(given[i]) > PLAY_MAX_LABEL)
            return fail(error, "the %s label is longer than %d bytes", label_names[i],
                        PLAY_MAX_LABEL);
        text_copy(out->text[i], sizeof out->text[i], given[i]);
    }
    return true;
}

bool pt_session_check_id(const char *id, pt_error *error)
{
    char author[PT_MAX_NAME + 1] = "";
    const char *colon = id ? strchr(id, ':') : NULL;
    if (colon && colon - id <= PT_MAX_NAME)
        memcpy(author, id, (size_t)(colon - id));
    if (colon && name_valid(author, ".") && name_valid(colon + 1, "."))
        return true;
    return fail(error,
                "\"%s\" is not an id; write author:name, each part 1 to %d letters, digits, '_', "
                "'-' or '.'",
                id ? id : "", PT_MAX_NAME);
}

static size_t position_of(const mod_list *mods, const char *id)
{
    size_t position = 0;
    while (position < mods->count && strcmp(mods->ids[position], id) != 0)
        position++;
    return position;
}

bool mods_parse(mod_list *out, const char *text, pt_error *error)
{
    char id[2 * PLAY_MAX_ID];
    out->count = 0;
    while (list_next(&text, id, sizeof id)) {
        if (!pt_session_check_id(id, error))
            return fail_in(error, "mods: ");
        if (position_of(out, id) < out->count)
            continue;
        if (out->count == PT_MAX_MODS)
            return fail(error, "mods: there are more than %d", PT_MAX_MODS);
        text_copy(out->ids[out->count++], sizeof *out->ids, id);
    }
    return true;
}

size_t mods_missing(const mod_list *needed, pt_reader *held, buffer *out)
{
    bool has[PT_MAX_MODS + 1] = {false};
    char id[2 * PLAY_MAX_ID]; /* oversized, so that truncation cannot create a match */
    size_t offered = held ? pt_read_array(held) : 0;
    for (size_t i = 0; i < MIN(offered, PT_MAX_MODS); i++)
        has[position_of(needed, read_string(held, id, sizeof id))] = true;
    size_t missing = 0;
    size_t listed = 0;
    for (size_t i = 0; i < needed->count; i++) {
        missing += !has[i];
        if (!has[i] && out->size < MAX_LISTED_BYTES)
            buffer_printf(out, "%s%s", listed++ ? ", " : "", needed->ids[i]);
    }
    if (listed < missing)
        buffer_printf(out, " and %zu more", missing - listed);
    return missing;
}
