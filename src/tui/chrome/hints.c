#include "tui/chrome/hints.h"

static bool is_in(const dashboard *self, const view *kind)
{
    return views[self->current] == kind &&
           (self->showing == SHOWING_TABLE || dashboard_in_detail(self));
}

static bool has_rows(const dashboard *self)
{
    return dashboard_in_detail(self) || dashboard_view(self)->list.count > 0;
}

/* In Sessions, a command would seem to be for the selected row. */
static bool accepts_commands(const dashboard *self)
{
    return self->client && !self->settings->readonly &&
           dashboard_client_state(self) == CLIENT_LIVE &&
           (self->showing == SHOWING_TABLE || dashboard_in_detail(self)) &&
           !is_in(self, &sessions_view);
}

static bool may_run(const dashboard *self, const char *name)
{
    const session_mirror *live = dashboard_live(self);
    const command_def *command = mirror_find_command(live, name);
    return accepts_commands(self) && has_rows(self) && command && !command->unavailable &&
           live->role >= command->role;
}

bool hint_filter(const dashboard *self, const control *shown)
{
    (void)shown;
    return self->showing == SHOWING_TABLE;
}

bool hint_pause(const dashboard *self, const control *shown)
{
    (void)shown;
    return self->past || !is_in(self, &sessions_view);
}

bool hint_open(const dashboard *self, const control *shown)
{
    (void)shown;
    return self->showing == SHOWING_TABLE && view_state_selection(dashboard_view(self));
}

bool hint_peer_command(const dashboard *self, const control *shown)
{
    return views[self->current]->peer_of && may_run(self, shown->subject);
}

bool hint_setting(const dashboard *self, const control *shown)
{
    const session_mirror *live = dashboard_live(self);
    const setting_def *setting = mirror_find_setting(live, shown->subject);
    return accepts_commands(self) && setting && live->role >= setting->role;
}

bool hint_ban(const dashboard *self, const control *shown)
{
    return is_in(self, &joins_view) && may_run(self, shown->subject);
}

bool hint_unban(const dashboard *self, const control *shown)
{
    return is_in(self, &bans_view) && may_run(self, shown->subject);
}

bool hint_step(const dashboard *self, const control *shown)
{
    (void)shown;
    return self->showing == SHOWING_COMPARISON;
}

bool hint_mark(const dashboard *self, const control *shown)
{
    (void)shown;
    return self->showing == SHOWING_COMPARISON || (self->past && self->showing != SHOWING_HELP);
}

bool hint_compare(const dashboard *self, const control *shown)
{
    (void)shown;
    return self->playback.mark && self->showing == SHOWING_TABLE;
}
