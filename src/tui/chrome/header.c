#include "tui/chrome/header.h"

#include <inttypes.h>

#include "console/text/format.h"
#include "tui/state/display.h"

enum { NEAR = 2, APART = 3 };

/* Takes the value out of its buffer. */
static void draw_figure(line_writer *line, const char *name, tone style, buffer *value, int gap)
{
    buffer label = {0};
    format_label(&label, name);
    line_writer_labelled(line, buffer_text(&label), style, buffer_text(value), gap);
    buffer_free(&label);
    buffer_free(value);
}

static void draw_link(const dashboard *self, line_writer *line)
{
    const session_mirror *live = dashboard_live(self);
    buffer text = {0};
    tone style = TONE_WARNING;
    if (!self->client) {
        buffer_printf(&text, "%s replay",
                      self->playback.playing ? glyph("▶", ">") : glyph("‖", "="));
    } else if (client_state_of(self->client) == CLIENT_LIVE) {
        style = self->past ? TONE_WARNING : TONE_GOOD;
        buffer_puts(&text, self->past ? glyph("‖ paused", "= paused") : glyph("● live", "* live"));
    } else if (live->incarnation) {
        style = TONE_BAD;
        buffer_printf(&text, "%s stale %" PRIu64 " s", glyph("○", "!"),
                      client_age_ms(self->client) / 1000);
    } else {
        buffer_printf(&text, "%s connecting", glyph("○", "!"));
    }
    line_writer_at_end(line, style, buffer_text(&text));
    buffer_free(&text);
}

static void draw_admin(const dashboard *self, line_writer *line)
{
    enum { KEPT_FOR_SESSION = 40 };
    const session_mirror *session = dashboard_shown(self);
    buffer text = {0};
    if (self->settings->readonly && self->client)
        line_writer_at_end(line, TONE_WARNING, "read-only");
    if (session->incarnation)
        buffer_printf(&text, "%s (%s)", session->admin, role_name(session->role));
    if (text_columns(buffer_text(&text)) + KEPT_FOR_SESSION <= line_writer_room(line))
        line_writer_at_end(line, TONE_TEXT, buffer_text(&text));
    buffer_free(&text);
}

static void draw_status(const dashboard *self, line_writer *line)
{
    const mirror_status *status = &dashboard_shown(self)->status;
    buffer value = {0};
    line_writer_text(line, TONE_TEXT, status->state);
    line_writer_skip(line, NEAR);
    format_span(&value, status->uptime_ms);
    draw_figure(line, "up", TONE_TEXT, &value, NEAR);
    buffer_printf(&value, "%" PRIu64, status->players);
    if (status->max_players)
        buffer_printf(&value, "/%" PRIu64, status->max_players);
    draw_figure(line, "players", TONE_TEXT, &value, NEAR);
    for (size_t i = 0; i < status->facts.count; i++) {
        display_pair(&value, self, &status->facts.items[i]);
        draw_figure(line, status->facts.items[i].name, TONE_TEXT, &value, NEAR);
    }
}

static void draw_session(const dashboard *self, line_writer *line)
{
    const session_mirror *session = dashboard_shown(self);
    buffer name = {0};
    display_concealed(&name, self, &self->target,
                      session->incarnation ? session->session : self->target.name);
    line_writer_text(line, TONE_TITLE, buffer_text(&name));
    line_writer_skip(line, NEAR);
    buffer_free(&name);
    if (session->status.time_ms)
        draw_status(self, line);
}

static void draw_rate(line_writer *line, const char *label, double bytes_per_s)
{
    buffer value = {0};
    format_bytes(&value, bytes_per_s);
    buffer_puts(&value, bytes_per_s < 0 ? "" : "/s");
    draw_figure(line, label, TONE_TEXT, &value, NEAR);
}

static void draw_settings(const session_mirror *session, line_writer line)
{
    buffer value = {0};
    for (size_t i = 0; i < session->setting_count; i++) {
        const setting_def *setting = &session->settings[i];
        format_setting(&value, setting);
        draw_figure(&line, setting->field.name,
                    setting->pending.kind == PT_NONE ? TONE_TEXT : TONE_CHANGED, &value, APART);
    }
    if (!session->status.time_ms)
        return;
    format_ms(&value, session->status.tick_ms);
    draw_figure(&line, "tick", TONE_TEXT, &value, APART);
    draw_rate(&line, "in", session->status.in_bytes_per_s);
    draw_rate(&line, "out", session->status.out_bytes_per_s);
}

void header_draw(dashboard *self, area *rest)
{
    area top = area_inset(area_take_top(rest, 2), 1);
    line_writer first = line_writer_at(self->screen, top, 0);
    draw_link(self, &first);
    draw_admin(self, &first);
    terminal_dim(self->screen, dashboard_client_state(self) != CLIENT_LIVE);
    draw_session(self, &first);
    draw_settings(dashboard_shown(self), line_writer_at(self->screen, top, 1));
    terminal_dim(self->screen, false);
}
