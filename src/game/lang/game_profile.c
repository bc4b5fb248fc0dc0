#include "game/lang/game_profile.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/parse.h"
#include "config/builtin.h"
#include "os/os.h"

static void explain_unknown(const char *name, pt_error *error)
{
    suggestion hint = {.typed = name};
    buffer shipped = {0};
    for (const builtin_file *file = builtin_files; file->name; file++) {
        if (strncmp(file->name, "games/", 6) != 0)
            continue;
        buffer_separate(&shipped, ", ");
        buffer_append(&shipped, file->name + 6, strcspn(file->name + 6, "."));
    }
    suggest_list(&hint, buffer_text(&shipped));
    error_set(error, "\"%s\" is neither a file nor a shipped game (%s)%s", name,
              buffer_text(&shipped), hint.text);
    buffer_free(&shipped);
}

game_profile *game_profile_load(const char *name_or_path, pt_error *error)
{
    char shipped[PT_MAX_NAME + 16];
    ini_file file;
    bool is_name = name_valid(name_or_path, "");
    snprintf(shipped, sizeof shipped, "games/%s.ini", name_or_path);
    if (!is_name || !builtin_read(shipped, &file, NULL)) {
        if (is_name && !os_exists(name_or_path)) {
            explain_unknown(name_or_path, error);
            return NULL;
        }
        if (!ini_read(name_or_path, &file, error))
            return NULL;
    }
    game_profile *loaded = game_profile_compile(&file, error);
    ini_free(&file);
    return loaded;
}

bool game_profile_check(const ini_file *file, buffer *canonical, pt_error *error)
{
    game_profile *checked = game_profile_compile(file, error);
    if (!checked)
        return false;
    buffer_puts(canonical, buffer_text(&checked->canonical));
    game_profile_free(checked);
    return true;
}

bool parse_timeout(const char *text, uint64_t *seconds, pt_error *error)
{
    if (duration_is_ambiguous(text, error))
        return fail_in(error, "timeout: ");
    bool parsed = parse_uint(text, seconds) || parse_duration(text, seconds, NULL);
    if (!parsed || *seconds < 1 || *seconds > 3600)
        return fail(error, "timeout must be 1s to 1h, such as 45s or 2m, not \"%s\"", text);
    return true;
}

int labels_find_number(const label_set *set, int64_t number)
{
    for (size_t i = 0; i < set->count; i++)
        if (set->numbers[i] == number)
            return (int)i;
    return -1;
}

int labels_find_label(const label_set *set, const char *label)
{
    for (size_t i = 0; i < set->count; i++)
        if (name_equal(set->labels[i], label))
            return (int)i;
    return -1;
}

void labels_append(buffer *out, const label_set *set, int64_t number)
{
    int position = labels_find_number(set, number);
    size_t start = out->size;
    if (position >= 0) {
        buffer_puts(out, set->labels[position]);
        return;
    }
    for (size_t i = 0; set->flags && i < set->count; i++) {
        if (set->numbers[i] && (number & set->numbers[i]) == set->numbers[i]) {
            buffer_printf(out, "%s%s", out->size > start ? "+" : "", set->labels[i]);
            number &= ~set->numbers[i];
        }
    }
    if (set->flags && number == 0)
        buffer_puts(out, out->size > start ? "" : "none");
    else
        buffer_printf(out, "%s%" PRId64, out->size > start ? "+" : "", number);
}
