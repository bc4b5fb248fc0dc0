/* The Sessions view: a line for every session of the profile, the user's own, and those found on
 * the LAN. */
#include <string.h>

#include "tui/views/grid.h"

/* Its rows are not in the model, and are about no peer. */
static const void *find(const session_mirror *session, pt_id id)
{
    (void)session, (void)id;
    return NULL;
}

static tone tone_of(const column *shown, const void *row)
{
    const fleet_row *session = row;
    if (strcmp(shown->key, "state") == 0 && !session->on_lan)
        return session->link == CLIENT_LIVE         ? TONE_GOOD
               : session->link == CLIENT_CONNECTING ? TONE_WARNING
                                                    : TONE_BAD;
    if (strcmp(shown->key, "alerts") == 0 && session->alerts > 0)
        return TONE_BAD;
    return strcmp(shown->key, "name") == 0 ? TONE_TITLE : TONE_TEXT;
}

static void enter(dashboard *self, pt_id id)
{
    const fleet_row *chosen = id_map_find(fleet_rows(self->fleet), id);
    buffer text = {0};
    if (!chosen)
        return;
    if (chosen->on_lan) {
        status_message_set(
            &self->message, TONE_WARNING,
            "To open it, ask its owner for a \"peertop invite\", then run \"peertop join INVITE\"");
        return;
    }
    if (chosen->link == CLIENT_REFUSED) {
        view_conceal(&text, self, &chosen->where, chosen->trouble.text);
        status_message_set(&self->message, TONE_BAD, "%s", buffer_text(&text));
        buffer_free(&text);
        return;
    }
    if (id != self->current_fleet_row)
        self->next_target = &chosen->where;
    dashboard_switch(self, 0);
}

const view sessions_view = {
    .name = "sessions",
    .title = "Sessions",
    .rows = ROWS_SESSIONS,
    .source = TABLE_STATUS,
    .selection = SELECT_NEIGHBOUR,
    .when_empty = "A replay has no link to any session. Run \"peertop\" for the live ones.",
    .fixed = {.columns = SESSION_COLUMNS, .sort = "name"},
    .filter_example = "players>0 rtt>100",
    .find = find,
    .tone_of = tone_of,
    .draw = grid_draw,
    .enter = enter,
};
