#include "tui/chrome/header.h"

#include <inttypes.h>

#include "tui/state/display.h"

enum { STATUS_GAP = 2, SETTING_GAP = 3 };

/* Draws a name and its value, and frees the value's buffer. */
static void draw_figure(line_writer *line, const char *name, tone style, buffer *value, int gap)
{
    buffer label = {0};
    format_label(&label, name);
    line_writer_labelled(line, text_from(&label).text, style, text_from(value).text, gap);
}

static void draw_connection(const dashboard *self, line_writer *line)
{
    bool connected = dashboard_client_state(self) == CLIENT_LIVE;
    if (!self->client)
        line_writer_at_end(line, TONE_WARNING, "%s replay",
                           self->playback.playing ? glyph("▶", ">") : glyph("‖", "="));
    else if (connected && self->past)
        line_writer_at_end(line, TONE_WARNING, "%s paused", glyph("‖", "="));
    else if (connected)
        line_writer_at_end(line, TONE_GOOD, "%s live", glyph("●", "*"));
    else if (dashboard_live(self)->incarnation)
        line_writer_at_end(line, TONE_BAD, "%s stale %" PRIu64 " s", glyph("○", "!"),
                           client_age_ms(self->client) / 1000);
    else
        line_writer_at_end(line, TONE_WARNING, "%s connecting", glyph("○", "!"));
}

static void draw_admin(const dashboard *self, line_writer *line)
{
    enum { MIN_SESSION_WIDTH = 40 };
    const session_mirror *session = dashboard_shown(self);
    if (self->settings->readonly && self->client)
        line_writer_at_end(line, TONE_WARNING, "read-only");
    if (!session->incarnation)
        return;
    fixed_text admin = text_printf("%s (%s)", session->admin, role_name(session->role));
    if (text_columns(admin.text) + MIN_SESSION_WIDTH <= line_writer_room(line))
        line_writer_at_end(line, TONE_TEXT, "%s", admin.text);
}

static void draw_status(const dashboard *self, line_writer *line)
{
    const mirror_status *status = &dashboard_shown(self)->status;
    buffer value = {0};
    line_writer_text(line, TONE_TEXT, status->state);
    line_writer_skip(line, STATUS_GAP);
    format_duration(&value, status->uptime_ms);
    draw_figure(line, "up", TONE_TEXT, &value, STATUS_GAP);
    buffer_printf(&value, "%" PRIu64, status->players);
    if (status->max_players)
        buffer_printf(&value, "/%" PRIu64, status->max_players);
    draw_figure(line, "players", TONE_TEXT, &value, STATUS_GAP);
    for (size_t i = 0; i < status->facts.count; i++) {
        display_pair(&value, self, &status->facts.items[i]);
        draw_figure(line, status->facts.items[i].name, TONE_TEXT, &value, STATUS_GAP);
    }
}

static void draw_rate(line_writer *line, const char *label, double bytes_per_s)
{
    buffer value = {0};
    format_bytes(&value, bytes_per_s);
    buffer_puts(&value, bytes_per_s < 0 ? "" : "/s");
    draw_figure(line, label, TONE_TEXT, &value, STATUS_GAP);
}

static void draw_settings(const session_mirror *session, line_writer line)
{
    buffer value = {0};
    for (size_t i = 0; i < session->setting_count; i++) {
        const setting_def *setting = &session->settings[i];
        format_setting(&value, setting);
        draw_figure(&line, setting->field.name,
                    setting->pending.kind == PT_NONE ? TONE_TEXT : TONE_CHANGED, &value,
                    SETTING_GAP);
    }
    if (!session->status.time_ms)
        return;
    format_ms(&value, session->status.tick_ms);
    draw_figure(&line, "tick", TONE_TEXT, &value, SETTING_GAP);
    draw_rate(&line, "in", session->status.in_bytes_per_s);
    draw_rate(&line, "out", session->status.out_bytes_per_s);
}

void header_draw(dashboard *self, area *rest)
{
    const session_mirror *session = dashboard_shown(self);
    const char *name = session->incarnation ? session->session : self->target.name;
    area top = area_inset(area_take_top(rest, 2), 1);
    line_writer first = line_writer_at(top, 0);
    draw_connection(self, &first);
    draw_admin(self, &first);
    terminal_dim(self->screen, dashboard_client_state(self) != CLIENT_LIVE);
    line_writer_text(&first, TONE_TITLE, display_concealed(self, &self->target, name).text);
    line_writer_skip(&first, STATUS_GAP);
    if (session->status.time_ms)
        draw_status(self, &first);
    draw_settings(session, line_writer_at(top, 1));
    terminal_dim(self->screen, false);
}
