#include "tui/state/theming.h"

#include <stdlib.h>
#include <string.h>

#include "tui/state/dashboard.h"
#include "tui/term/theme_file.h"

/* Takes ownership of `choice`. */
static void set_choice(theming *self, char *choice)
{
    free(self->choice);
    self->choice = choice;
    file_watch_close(&self->watch);
    if (theme_is_path(choice))
        file_watch_open(&self->watch, choice, INI_MAX_FILE, (file_reader){0});
}

bool theming_start(theming *self, const profile *settings, theme *colors, pt_error *error)
{
    set_choice(self,
               settings->theme_flag ? xstrdup(settings->theme_flag) : theme_chosen_by(settings));
    if (!theme_load(self->choice, &self->base, error))
        return false;
    *colors = self->base;
    return theme_override(colors, &settings->file, error);
}

void theming_free(theming *self)
{
    file_watch_close(&self->watch);
    free(self->choice);
}

void theming_apply(dashboard *self)
{
    theme colors = self->theme.base;
    theme_override(&colors, &self->settings->file, NULL); /* checked when it was loaded */
    terminal_set_theme(self->screen, &colors);
    self->changed = true;
}

bool theming_choose(dashboard *self, const char *choice, pt_error *error)
{
    if (!theme_is_path(choice) && !theme_load(choice, &self->theme.base, error))
        return false;
    set_choice(&self->theme, xstrdup(choice));
    self->theme.awaited = true;
    theming_apply(self);
    return true;
}

static bool parse(const char *path, const file_reading *found, theme *out, pt_error *error)
{
    ini_file file;
    if (!found->ok)
        return fail(error, "%s", buffer_text(&found->text));
    if (!ini_read_text(path, buffer_text(&found->text), found->text.size, &file, error))
        return false;
    bool ok = theme_from_file(&file, out, error);
    ini_free(&file);
    return ok;
}

void theming_update(dashboard *self, uint64_t now_ms)
{
    theming *state = &self->theme;
    const file_reading *found = file_watch_update(&state->watch, now_ms);
    theme fresh = {0};
    pt_error error;
    if (!found)
        return;
    bool ok = parse(state->choice, found, &fresh, &error);
    if (!ok) {
        dashboard_message(self, TONE_BAD, "The colours stay as they were: %s", error.text);
        self->changed = true;
    } else if (state->awaited || memcmp(&fresh, &state->base, sizeof fresh) != 0) {
        state->base = fresh;
        theming_apply(self);
        dashboard_message(self, TONE_GOOD, "The theme is %s", state->choice);
    }
    state->awaited = !ok;
}
