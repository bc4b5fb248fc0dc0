#include "game/lang/game_profile.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "app/xalloc.h"
#include "base/parse.h"
#include "base/text.h"
#include "config/builtin.h"
#include "game/lang/parse_sections.h"
#include "os/fs.h"

static void *add_named(compiler *self, const char *name, void *items, size_t *count,
                       size_t item_size)
{
    if (compiler_lookup(self, "", name, items, *count, item_size)) {
        error_set(self->error, "the name %s is already taken", name);
        return NULL;
    }
    void *item = (char *)items + (*count)++ * item_size;
    *(const char **)item = compiler_strdup(self, name);
    return item;
}

#define ADD(items, count) add_named(self, name, out->items, &out->count, sizeof *out->items)

/* Creates a section's item, so that other sections can refer to it before it is parsed. */
static void *declare(compiler *self, const char *name, int kind)
{
    game_profile *out = self->out;
    if (kind == SECTION_GAME)
        return out;
    if (!name_valid(name, "") || (kind <= SECTION_PACKET && strchr(name, '-'))) {
        error_set(self->error, "a name is one word of letters, digits and _");
        return NULL;
    }
    if (kind == SECTION_RECORD)
        return ADD(records, record_count);
    if (kind == SECTION_GROUP)
        return ADD(groups, group_count);
    if (kind == SECTION_PACKET)
        return ADD(packets, packet_count);
    if (kind <= SECTION_FLAGS)
        return ADD(label_sets, label_set_count);
    game_command *command = ADD(commands, command_count);
    if (command)
        command->is_setting = kind == SECTION_SETTING;
    return command;
}

static bool check_names(const compiler *self, const char *path)
{
    const game_profile *out = self->out;
    for (const symbol_info *used = out->symbols; used < out->symbols + out->symbol_count; used++) {
        if (used->defined || !used->used_on)
            continue;
        suggestion hint = {.typed = used->name};
        for (size_t i = 0; i < out->symbol_count; i++)
            if (out->symbols[i].defined)
                suggest(&hint, out->symbols[i].name);
        for (size_t i = 0; i < out->label_set_count; i++)
            if (labels_find_label(&out->label_sets[i], used->name) >= 0)
                text_copy(hint.text, sizeof hint.text, "; a label goes in double quotes");
        return fail(self->error, "%s:%d: no field, let or remember is named \"%s\"%s", path,
                    used->used_on, used->name, hint.text);
    }
    return true;
}

static void init_profile(compiler *self, const ini_file *file)
{
    static const char *const built_in[] = {
        "_", "value", "peer", "admin", "connect_data", "own_connect_data", "slot", "(about)"};
    game_profile *out = self->out;
    for (size_t i = 0; i < COUNT(built_in); i++)
        out->symbols[out->symbol_count++] =
            (symbol_info){.name = built_in[i], .memory = -1, .defined = i != SYMBOL_SLOT};
    out->symbols[SYMBOL_CONNECT_DATA].memory = (int)out->memory_size++;
    out->path = compiler_strdup(self, file->path);
    size_t sections = file->count, entries = 0;
    for (size_t i = 0; i < sections; i++)
        entries += file->sections[i].count;
    out->places = compiler_alloc(self, entries, sizeof *out->places);
    out->label_sets = compiler_alloc(self, sections, sizeof *out->label_sets);
    out->groups = compiler_alloc(self, sections, sizeof *out->groups);
    out->packets = compiler_alloc(self, sections, sizeof *out->packets);
    out->records = compiler_alloc(self, sections, sizeof *out->records);
    out->commands = compiler_alloc(self, sections, sizeof *out->commands);
}

static bool compile(compiler *self, const ini_file *file)
{
    int *kinds = compiler_alloc(self, file->count, sizeof *kinds);
    void **items = compiler_alloc(self, file->count, sizeof *items);
    for (size_t i = 0; i < file->count; i++) {
        const ini_section *section = &file->sections[i];
        if ((kinds[i] = ini_section_kind(section, SECTIONS, self->error)) < 0)
            return false;
        if (!(items[i] = declare(self, section->name, kinds[i])))
            return ini_blame(self->error, section, section->line);
    }
    if (!ini_find_section(file, "game"))
        return fail(self->error, "%s:1: a game profile needs a [game] section with its name",
                    file->path);
    for (int kind = 0; kind < SECTION_KINDS; kind++)
        for (size_t i = 0; i < file->count; i++)
            if (kinds[i] == kind && !parse_section(self, &file->sections[i], kind, items[i]))
                return false;
    return check_names(self, file->path);
}

game_profile *game_profile_compile(const ini_file *file, pt_error *error)
{
    compiler self = {.out = xcalloc(1, sizeof(game_profile)), .error = error};
    init_profile(&self, file);
    bool ok = compile(&self, file);
    words_free(&self.tokens);
    if (ok)
        return self.out;
    game_profile_free(self.out);
    return NULL;
}

void game_profile_free(game_profile *self)
{
    if (!self)
        return;
    for (size_t i = 0; i < self->allocation_count; i++)
        free(self->allocations[i]);
    free(self->allocations);
    buffer_free(&self->canonical);
    free(self);
}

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

static const builtin_file *find_built_in(const char *name)
{
    char shipped[PT_MAX_NAME + 16];
    snprintf(shipped, sizeof shipped, "games/%s.ini", name);
    for (const builtin_file *file = builtin_files; file->name && name_valid(name, ""); file++)
        if (strcmp(file->name, shipped) == 0)
            return file;
    return NULL;
}

bool game_profile_is_built_in(const char *name_or_path)
{
    return find_built_in(name_or_path) != NULL;
}

game_profile *game_profile_load(const char *name_or_path, pt_error *error)
{
    ini_file file;
    const builtin_file *built_in = find_built_in(name_or_path);
    if (!built_in && name_valid(name_or_path, "") && !os_exists(name_or_path)) {
        explain_unknown(name_or_path, error);
        return NULL;
    }
    if (!(built_in ? builtin_read(built_in->name, &file, error)
                   : ini_read(name_or_path, &file, error)))
        return NULL;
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
