#include "tui/commands/screen_commands.h"

#include "base/fold.h"
#include "base/parse.h"
#include "config/options.h"
#include "tui/state/navigate.h"
#include "tui/term/theme_file.h"

static fixed_text describe_choices(const dashboard *self, void (*list)(const dashboard *, buffer *))
{
    buffer names = {0}, text = {0};
    list(self, &names);
    list_describe(&text, buffer_text(&names));
    buffer_free(&names);
    return text_from(&text);
}

void view_command_choices(const dashboard *self, buffer *out)
{
    for (size_t i = 0; i < self->view_count; i++) {
        buffer_separate(out, ",");
        buffer_puts(out, self->views[i].name);
    }
}

/* The start of a name will do, if only one view has it. */
bool view_command_run(dashboard *self, const words *line, bool force, pt_error *error)
{
    const char *typed = line->count > 1 ? line->items[1] : "";
    suggestion hint = {.typed = typed};
    size_t matches = 0, found = 0;
    (void)force;
    for (size_t i = 0; i < self->view_count; i++) {
        suggest(&hint, self->views[i].name);
        if (fold_starts_with(self->views[i].name, typed)) {
            matches++;
            found = i;
        }
    }
    if (matches == 1) {
        dashboard_clear_message(self);
        navigate_to_view(self, found);
        return true;
    }
    fixed_text all = describe_choices(self, view_command_choices);
    if (matches > 1)
        return fail(error, "name one of %s", all.text);
    if (hint.text[0])
        return fail(error, "no view is named \"%s\"%s", typed, hint.text);
    return fail(error, "no view is named \"%s\"; there is %s", typed, all.text);
}

void theme_command_choices(const dashboard *self, buffer *out)
{
    (void)self;
    theme_list(out);
}

bool theme_command_run(dashboard *self, const words *line, bool force, pt_error *error)
{
    buffer choice = {0};
    (void)force;
    if (line->count == 1) {
        dashboard_message(self, TONE_TEXT, "The theme is %s. Choose a file, or %s",
                          self->theme.choice, describe_choices(self, theme_command_choices).text);
        return true;
    }
    options_append_path(&choice, line->items[1], "");
    bool ok = theming_choose(self, buffer_text(&choice), error);
    if (ok && theme_is_path(self->theme.choice))
        dashboard_message(self, TONE_TEXT, "Reading %s...", self->theme.choice);
    else if (ok)
        dashboard_message(self, TONE_GOOD, "The theme is %s", self->theme.choice);
    buffer_free(&choice);
    return ok;
}

bool save_layout_command_run(dashboard *self, const words *line, bool force, pt_error *error)
{
    (void)line;
    (void)force;
    return layout_saving_start(self, error);
}
