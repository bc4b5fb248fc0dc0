#include "tui/commands/local_commands.h"

#include <string.h>

#include "base/parse.h"
#include "console/text/time_spec.h"
#include "tui/commands/export.h"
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
    bool ok = time_spec_parse(buffer_text(&text), playback_history(self), from_ms, from_ms,
                              &time_ms, error);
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

const local_command local_commands[] = {
    {.name = "goto",
     .usage = "TIME",
     .help = "Go to " TIME_SPEC_FORMS,
     .least = 1,
     .most = 3,
     .run = go_to},
    {.name = "save",
     .usage = "FILE [--force]",
     .help = "Write the history to a recording",
     .least = 1,
     .most = 1,
     .run = save},
    {.name = "export",
     .usage = "FILE [--force]",
     .help = "Write this view's rows to a .csv or .json file",
     .least = 1,
     .most = 1,
     .run = export_view},
    {.name = "mark", .usage = "", .help = "Mark the shown moment"},
    {.name = "compare", .usage = "", .help = "Compare the shown moment with the mark"},
    {.name = "help", .usage = "", .help = "Show the help"},
    {.name = "quit", .usage = "", .help = "Leave the dashboard"},
    {0},
};

const local_command *local_command_find(const char *name)
{
    for (const local_command *row = local_commands; row->name; row++)
        if (name_equal(row->name, strcmp(name, "q") == 0 ? "quit" : name))
            return row;
    return NULL;
}

void local_command_run(dashboard *self, const local_command *row, const words *line, bool force)
{
    pt_error error;
    if (line->count - 1 < row->least || line->count - 1 > row->most)
        dashboard_message(self, TONE_BAD, "usage: %s %s", row->name, row->usage);
    else if (!row->run)
        key_action_run(keymap_action(&self->keys, row->name), self);
    else if (!row->run(self, line, force, &error))
        dashboard_message(self, TONE_BAD, "%s: %s", row->name, error.text);
}
