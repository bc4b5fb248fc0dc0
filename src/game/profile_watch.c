#include "game/profile_watch.h"

#include "app/xalloc.h"
#include "game/review/review.h"

typedef struct compiled_file {
    char *first_form; /* the canonical form that was in use; NULL once the file has settled */
    bool changed;
    profile_change change;
} compiled_file;

static void compile(const char *path, const file_reading *from, profile_change *out)
{
    ini_file file;
    if (!from->ok) {
        error_set(&out->error, "%s", buffer_text(&from->text));
        return;
    }
    if (!ini_read_text(path, buffer_text(&from->text), from->text.size, &file, &out->error))
        return;
    if ((out->profile = game_profile_compile(&file, &out->error)))
        review_game_profile(&file, &out->findings);
    ini_free(&file);
}

static void discard_change(compiled_file *self)
{
    game_profile_free(self->change.profile);
    words_free(&self->change.findings);
    self->change = (profile_change){0};
    self->changed = false;
}

static void take_reading(void *state, const char *path, const file_reading *found)
{
    compiled_file *self = state;
    self->changed = true;
    compile(path, found, &self->change);
    const game_profile *compiled = self->change.profile;
    if (self->first_form && compiled &&
        strcmp(self->first_form, buffer_text(&compiled->canonical)) == 0)
        discard_change(self);
    free(self->first_form);
    self->first_form = NULL;
}

static void release(void *state)
{
    compiled_file *self = state;
    discard_change(self);
    free(self->first_form);
    free(self);
}

void profile_watch_open(profile_watch *self, const char *name_or_path, const game_profile *loaded)
{
    *self = (profile_watch){0};
    if (!name_or_path || game_profile_is_built_in(name_or_path))
        return;
    self->compiled = xcalloc(1, sizeof *self->compiled);
    self->compiled->first_form = xstrdup(buffer_text(&loaded->canonical));
    file_watch_open(
        &self->file, name_or_path, INI_MAX_FILE,
        (file_reader){.read = take_reading, .release = release, .state = self->compiled});
}

void profile_watch_close(profile_watch *self)
{
    file_watch_close(&self->file);
    self->compiled = NULL;
}

bool profile_watch_update(profile_watch *self, uint64_t now_ms, profile_change *out)
{
    if (!file_watch_update(&self->file, now_ms) || !self->compiled->changed)
        return false;
    *out = self->compiled->change;
    self->compiled->change = (profile_change){0};
    return true;
}
