#include "console/commands/command_line.h"

#include <stdlib.h>
#include <string.h>

#include "app/xalloc.h"
#include "base/parse.h"
#include "console/profile/macro.h"
#include "wire/usage.h"

#define BLANKS " \t"

typedef struct free_text {
    bool next;          /* free text starts at the next word */
    bool may_be_forced; /* a trailing --force is a flag, not part of the text */
} free_text;

static free_text text_of_command(const session_mirror *session, char *const *parts,
                                 size_t arguments)
{
    const action *row = action_find(parts[0]);
    const command_def *command = mirror_find_command(session, parts[0]);
    command_usage usage = usage_of(command ? command->usage : NULL);
    if (command && usage.last_takes_rest && !(row && row->flags))
        return (free_text){.next = arguments + 1 == usage.most,
                           .may_be_forced = command->destructive};
    if (name_equal(parts[0], "set") && arguments == 1) {
        const setting_def *setting = mirror_find_setting(session, parts[1]);
        return (free_text){.next = setting && setting->field.kind == PT_TEXT};
    }
    return (free_text){.next = row && row->ends_in_text && arguments == action_usage(row).least,
                       .may_be_forced = true};
}

static free_text text_after(const words *so_far, const profile *settings,
                            const session_mirror *session, pt_id selected)
{
    if (!settings || so_far->count == 0)
        return (free_text){0};
    size_t name_at = admin_command_name_at(so_far), arguments = so_far->count - name_at - 1;
    const profile_macro *macro = admin_command_macro(settings, so_far);
    if (!macro)
        return text_of_command(session, so_far->items + name_at, arguments);
    return (free_text){.next = arguments == macro_rest_at(macro->run, selected),
                       .may_be_forced = true};
}

static void cut_at(char *text, size_t size)
{
    while (size > 0 && strchr(BLANKS, text[size - 1]))
        size--;
    text[size] = '\0';
}

/* Strips quotes only if one pair encloses the whole text. */
static void take_text(const char *rest, bool may_be_forced, command_line *out)
{
    char *text = xstrdup(rest);
    buffer inside = {0};
    cut_at(text, strlen(text));
    size_t flag_at = strlen(text) - MIN(strlen(text), strlen(FORCE_FLAG));
    if (may_be_forced && flag_at > 0 && strchr(BLANKS, text[flag_at - 1]) &&
        strcmp(text + flag_at, FORCE_FLAG) == 0) {
        out->force = true;
        cut_at(text, flag_at);
    }
    const char *end = words_quote_opens(text, text) ? quoted_take(text, &inside) : NULL;
    bool enclosed = end && !*end;
    out->quoted |= enclosed && out->parts.count == admin_command_name_at(&out->parts) + 2;
    xcheck_ok(!inside.failed);
    xcheck_ok(words_add(&out->parts, enclosed ? buffer_text(&inside) : text));
    buffer_free(&inside);
    free(text);
}

bool command_line_split(const char *text, const profile *settings, const session_mirror *session,
                        pt_id selected, command_line *out, pt_error *error)
{
    *out = (command_line){0};
    for (const char *at = words_skip_blanks(text); *at;) {
        const char *after_flag = words_skip(at, FORCE_FLAG);
        free_text rest = text_after(&out->parts, settings, session, selected);
        if (after_flag) {
            out->force = true;
            at = after_flag;
        } else if (rest.next) {
            take_text(at, rest.may_be_forced, out);
            return true;
        } else {
            bool opens = words_quote_opens(at, at);
            at = words_take(at, &out->parts, error);
            if (!at)
                return false;
            out->quoted |= opens && out->parts.count == admin_command_name_at(&out->parts) + 2;
        }
    }
    return true;
}
