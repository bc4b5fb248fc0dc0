#include "tui/state/keymap.h"

#include <stdlib.h>

#include "app/xalloc.h"
#include "base/parse.h"
#include "base/suggest.h"
#include "config/iniline.h"

const binding *keymap_find(const keymap *self, keystroke key)
{
    for (size_t i = 0; i < self->count; i++)
        if (self->items[i].key == key)
            return &self->items[i];
    return NULL;
}

const key_action *keymap_action(const keymap *self, const char *name)
{
    for (const key_action *each = self->actions; each->name; each++)
        if (name_equal(each->name, name))
            return each;
    return NULL;
}

void key_action_run(const key_action *action, dashboard *dash)
{
    if (action->run_by)
        action->run_by(dash, action->step);
    else if (action->run_on)
        action->run_on(dash, action->subject);
    else
        action->run(dash);
}

/* Defaults are bound last, and are skipped if the profile has already bound their key. */
static bool bind_key(keymap *self, const char *name, binding wanted, pt_error *error)
{
    if (!keystroke_parse(name, &wanted.key, error))
        return false;
    const binding *taken = keymap_find(self, wanted.key);
    if (!taken)
        *PUSH(self->items, self->count) = wanted;
    else if (wanted.line)
        return fail(error,
                    "%s is already the key of %s%s, on line %d; give one of them another key", name,
                    taken->macro ? "the macro " : "",
                    taken->macro ? taken->macro->name : taken->action->name, taken->line);
    return true;
}

static bool bind_keys(keymap *self, const char *list, binding wanted, pt_error *error)
{
    char name[PT_MAX_NAME + 1];
    if (name_equal(list, "none"))
        return true;
    while (list_next(&list, name, sizeof name)) {
        if (!*name)
            return fail(error, "a key is missing before a comma; the comma key is called Comma");
        if (!bind_key(self, name, wanted, error))
            return false;
    }
    return true;
}

static bool read_entry(keymap *self, const ini_entry *entry, pt_error *error)
{
    binding wanted = {.action = keymap_action(self, entry->key), .line = entry->line};
    if (wanted.action)
        return bind_keys(self, entry->value, wanted, error);
    suggestion hint = {.typed = entry->key};
    for (const key_action *known = self->actions; known->name; known++)
        suggest(&hint, known->name);
    return fail(error, "[keys] has no action \"%s\"%s", entry->key,
                hint.text[0] ? hint.text : "; write ACTION = KEY, such as kick = X");
}

bool keymap_load(const profile *settings, const key_action *actions, keymap *out, pt_error *error)
{
    const ini_section *section = ini_find_section(&settings->file, "keys");
    *out = (keymap){.actions = actions};
    if (section && !ini_unique_keys(section, error))
        return false;
    for (size_t i = 0; section && i < section->count; i++)
        if (!read_entry(out, &section->entries[i], error))
            return ini_blame(error, section, section->entries[i].line);
    for (size_t i = 0; i < settings->macro_count; i++) {
        const profile_macro *macro = &settings->macros[i];
        const ini_entry *key = macro->key ? ini_find(macro->section, "key") : NULL;
        if (key && !bind_keys(out, macro->key, (binding){.macro = macro, .line = key->line}, error))
            return ini_blame(error, macro->section, key->line);
    }
    for (const key_action *each = actions; each->name; each++) {
        bool rebound = section && ini_find(section, each->name);
        if (!rebound && !bind_keys(out, each->keys, (binding){.action = each}, error))
            return false;
    }
    return true;
}

void keymap_free(keymap *self)
{
    free(self->items);
}

void keymap_list(const keymap *self, const key_action *action, buffer *out)
{
    for (size_t i = 0; i < self->count; i++) {
        if (self->items[i].action == action) {
            buffer_separate(out, ", ");
            keystroke_write(out, self->items[i].key);
        }
    }
}

fixed_text keymap_label(const keymap *self, const char *name)
{
    const key_action *action = keymap_action(self, name);
    buffer text = {0};
    for (size_t i = 0; action && i < self->count && !text.size; i++)
        if (self->items[i].action == action)
            keystroke_write(&text, self->items[i].key);
    return text_from(&text);
}

void keymap_write(const keymap *self, buffer *out)
{
    buffer_puts(out, "\n[keys]\n");
    for (const key_action *each = self->actions; each->name; each++) {
        buffer keys = {0};
        keymap_list(self, each, &keys);
        ini_write_entry(out, each->name, keys.size ? buffer_text(&keys) : "none");
        buffer_free(&keys);
    }
}
