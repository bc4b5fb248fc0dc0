#include "console/profile/reasons.h"

#include <stdlib.h>
#include <string.h>

#include "app/xalloc.h"
#include "base/parse.h"
#include "base/suggest.h"
#include "config/iniline.h"

enum { LONGEST_PRESET = 400 }; /* the longest reason that a ban or a mute takes */

bool reasons_check(const ini_section *section, pt_error *error)
{
    for (size_t i = 0; i < section->count; i++) {
        const ini_entry *each = &section->entries[i];
        if (!name_valid(each->key, ""))
            return ini_fail(error, section, each->line,
                            "a reason's name is letters, digits, '_' and '-', with no '@', as in: "
                            "spam = Stop spamming the chat");
        if (!*each->value || strlen(each->value) > LONGEST_PRESET)
            return ini_fail(error, section, each->line,
                            "the reason %s needs a text of 1 to %d bytes", each->key,
                            LONGEST_PRESET);
    }
    return ini_unique_keys(section, error);
}

size_t reasons_count(const profile *settings)
{
    const ini_section *section = ini_find_section(&settings->file, "reasons");
    return section ? section->count : 0;
}

const ini_entry *reasons_at(const profile *settings, size_t position)
{
    return &ini_find_section(&settings->file, "reasons")->entries[position];
}

void reasons_write(const profile *settings, buffer *out)
{
    if (reasons_count(settings) > 0)
        buffer_puts(out, "\n[reasons]\n");
    for (size_t i = 0; i < reasons_count(settings); i++)
        ini_write_entry(out, reasons_at(settings, i)->key, reasons_at(settings, i)->value);
}

static const char *find_preset(const profile *settings, const char *name, pt_error *error)
{
    suggestion hint = {.typed = name};
    for (size_t i = 0; i < reasons_count(settings); i++) {
        const ini_entry *preset = reasons_at(settings, i);
        if (name_equal(preset->key, name))
            return preset->value;
        suggest(&hint, preset->key);
    }
    error_set(error, "[reasons] in the profile has no \"%.64s\"%s", name,
              *hint.text ? hint.text : "; write @@ to start a reason with @");
    return NULL;
}

bool reasons_expand(const profile *settings, const char *typed, buffer *out, pt_error *error)
{
    bool marked = *typed == '@' && reasons_count(settings) > 0;
    if (!marked || typed[1] == '@') {
        buffer_puts(out, typed + marked);
        return true;
    }
    size_t length = strcspn(typed, " \t");
    char *name = xstrndup(typed + 1, length - 1);
    const char *preset = find_preset(settings, name, error);
    if (preset)
        buffer_printf(out, "%s%s", preset, typed + length);
    free(name);
    return preset != NULL;
}

size_t reasons_position(const char *command)
{
    static const struct {
        const char *command;
        size_t position;
    } rows[] = {{"lock", 1}, {"kick", 2}, {"warn", 2}, {"ban", 3}, {"mute", 3}};
    for (size_t i = 0; i < COUNT(rows); i++)
        if (name_equal(rows[i].command, command))
            return rows[i].position;
    return 0;
}

bool reasons_expand_in(const profile *settings, words *line, pt_error *error)
{
    size_t at = line->count ? reasons_position(line->items[0]) : 0;
    if (!at || at >= line->count)
        return true;
    buffer text = {0};
    bool ok = reasons_expand(settings, line->items[at], &text, error);
    xcheck_ok(!text.failed);
    if (ok) {
        free(line->items[at]);
        line->items[at] = xstrdup(buffer_text(&text));
    }
    buffer_free(&text);
    return ok;
}
