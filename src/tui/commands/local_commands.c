#include "tui/commands/local_commands.h"

#include <string.h>

#include "base/parse.h"
#include "console/text/time_spec.h"
#include "tui/state/dashboard.h"

static bool go_to(dashboard *self, const words *line, bool force, pt_error *error)
{
    int64_t from_ms = playback_moment_ms(self), time_ms;
    (void)force;
    if (!playback_check_history(self))
        return true;
    buffer text = {0};
    for (size_t i = 1; i < line->count; i++)
        buffer_printf(&text, "%s%s", i > 1 ? " " : "", line->items[i]);
    bool ok =
        moment_parse(buffer_text(&text), playback_history(self), from_ms, from_ms, &time_ms, error);
    buffer_free(&text);
    if (ok)
        playback_goto(self, time_ms);
    return ok;
}

static bool save(dashboard *self, const words *line, bool force, pt_error *error)
{
    if (!playback_check_history(self))
        return true;
    return saving_start(self, line->items[1], force, error);
}

const own_command own_commands[] = {
    {"goto", "TIME", "Go to " MOMENT_FORMS, 1, 3, go_to},
    {"save", "FILE [--force]", "Write the history to a recording", 1, 1, save},
    {"mark", "", "Mark the shown moment", 0, 0, NULL},
    {"compare", "", "Compare the shown moment with the mark", 0, 0, NULL},
    {"help", "", "Show the help", 0, 0, NULL},
    {"quit", "", "Leave the dashboard", 0, 0, NULL},
    {0},
};

const own_command *own_command_find(const char *name)
{
    for (const own_command *row = own_commands; row->name; row++)
        if (name_equal(row->name, strcmp(name, "q") == 0 ? "quit" : name))
            return row;
    return NULL;
}

void own_command_run(dashboard *self, const own_command *row, const words *line, bool force)
{
    const control *same = control_find(row->name);
    pt_error error;
    if (line->count - 1 < row->least || line->count - 1 > row->most)
        status_message_set(&self->message, TONE_BAD, "usage: %s %s", row->name, row->usage);
    else if (!row->run)
        same->run(self, same);
    else if (!row->run(self, line, force, &error))
        status_message_set(&self->message, TONE_BAD, "%s: %s", row->name, error.text);
}
