#include "tui/header.h"

#include <inttypes.h>
#include <string.h>

#include "console/format.h"
#include "tui/banners.h"

enum { NEAR = 2, APART = 3 };

void header_spell(buffer *out, const char *name)
{
    for (; *name; name++)
        buffer_append(out, *name == '_' ? " " : name, 1);
}

void header_conceal(buffer *out, const dashboard *self, const target *where, const char *text)
{
    const char *address = where->address;
    for (const char *at; self->hide_addresses && *address && (at = strstr(text, address));) {
        buffer_printf(out, "%.*s(hidden)", (int)(at - text), text);
        text = at + strlen(address);
    }
    buffer_puts(out, text);
}

/* Takes the value out of its buffer. */
static void draw_figure(pen *line, const char *name, tone style, buffer *value, int gap)
{
    buffer label = {0};
    header_spell(&label, name);
    pen_figure(line, buffer_text(&label), style, buffer_text(value), gap);
    buffer_free(&label);
    buffer_free(value);
}

static void draw_at_end(pen *line, tone style, const char *text)
{
    pen end = pen_split_end(line, text_columns(text) + NEAR);
    pen_cell(&end, style, text, pen_room(&end), true);
}

static void draw_link(const dashboard *self, pen *line)
{
    const model *live = dashboard_live(self);
    buffer text = {0};
    tone style = TONE_WARNING;
    if (!self->link) {
        buffer_printf(&text, "%s replay", self->time.playing ? glyph("▶", ">") : glyph("‖", "="));
    } else if (client_state_of(self->link) == CLIENT_LIVE) {
        style = self->past ? TONE_WARNING : TONE_GOOD;
        buffer_puts(&text, self->past ? glyph("‖ paused", "= paused") : glyph("● live", "* live"));
    } else if (live->incarnation) {
        style = TONE_BAD;
        buffer_printf(&text, "%s stale %" PRIu64 " s", glyph("○", "!"),
                      client_age_ms(self->link) / 1000);
    } else {
        buffer_printf(&text, "%s connecting", glyph("○", "!"));
    }
    draw_at_end(line, style, buffer_text(&text));
    buffer_free(&text);
}

static void draw_admin(const dashboard *self, pen *line)
{
    enum { KEPT_FOR_SESSION = 40 };
    const model *session = dashboard_model(self);
    buffer text = {0};
    if (self->settings->readonly && self->link)
        draw_at_end(line, TONE_WARNING, "read-only");
    if (session->incarnation)
        buffer_printf(&text, "%s (%s)", session->admin, role_name(session->role));
    if (text_columns(buffer_text(&text)) + KEPT_FOR_SESSION <= pen_room(line))
        draw_at_end(line, TONE_TEXT, buffer_text(&text));
    buffer_free(&text);
}

static void draw_status(const dashboard *self, pen *line)
{
    const model_status *status = &dashboard_model(self)->status;
    buffer value = {0};
    pen_text(line, TONE_TEXT, status->state);
    pen_skip(line, NEAR);
    format_span(&value, status->uptime_ms);
    draw_figure(line, "up", TONE_TEXT, &value, NEAR);
    buffer_printf(&value, "%" PRIu64, status->players);
    if (status->max_players)
        buffer_printf(&value, "/%" PRIu64, status->max_players);
    draw_figure(line, "players", TONE_TEXT, &value, NEAR);
    for (size_t i = 0; i < status->facts.count; i++) {
        view_format_pair(&value, self, &status->facts.items[i]);
        draw_figure(line, status->facts.items[i].name, TONE_TEXT, &value, NEAR);
    }
}

static void draw_session(const dashboard *self, pen *line)
{
    const model *session = dashboard_model(self);
    buffer name = {0};
    header_conceal(&name, self, &self->where,
                   session->incarnation ? session->session : self->where.name);
    pen_text(line, TONE_TITLE, buffer_text(&name));
    pen_skip(line, NEAR);
    buffer_free(&name);
    if (session->status.time_ms)
        draw_status(self, line);
}

static void draw_rate(pen *line, const char *label, double bytes_per_s)
{
    buffer value = {0};
    format_bytes(&value, bytes_per_s);
    buffer_puts(&value, bytes_per_s < 0 ? "" : "/s");
    draw_figure(line, label, TONE_TEXT, &value, NEAR);
}

static void draw_settings(const model *session, pen line)
{
    buffer value = {0};
    for (size_t i = 0; i < session->setting_count; i++) {
        const model_setting *setting = &session->settings[i];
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
    pen first = pen_at(self->screen, top, 0);
    draw_link(self, &first);
    draw_admin(self, &first);
    terminal_dim(self->screen, dashboard_link_state(self) != CLIENT_LIVE);
    draw_session(self, &first);
    draw_settings(dashboard_model(self), pen_at(self->screen, top, 1));
    terminal_dim(self->screen, false);
    banners_draw(self, rest);
}

static void draw_tab(dashboard *self, size_t number, bool titled, pen *line)
{
    bool active = number == self->current;
    pen start = *line;
    pen_printf(line, active ? TONE_TAB : TONE_KEY, "%s%s", active ? "[" : " ",
               keymap_label(&self->keys, views[number]->name).text);
    if (active || titled)
        pen_printf(line, active ? TONE_TAB : TONE_TEXT, " %s%s", views[number]->title,
                   active ? "]" : " ");
    dashboard_clickable(self, &start, line->x, dashboard_switch, number);
    pen_skip(line, 1);
}

/* Short of room, the last tabs keep only their keys. */
static void draw_tabs(dashboard *self, int room, pen *line)
{
    size_t titled = view_count;
    for (size_t i = 0; i < view_count; i++)
        room -= view_has_tab(self, i) ? text_columns(views[i]->title) + 5 : 0;
    while (room < 0 && titled-- > 1)
        if (view_has_tab(self, titled) && titled != self->current)
            room += text_columns(views[titled]->title) + 2;
    for (size_t i = 0; i < view_count; i++)
        if (view_has_tab(self, i))
            draw_tab(self, i, i < titled, line);
}

static void format_sync_progress(buffer *out, const model *session)
{
    uint64_t arrived = id_map_count(&session->records);
    if (session->incarnation && !(session->synced & TABLE_BIT(TABLE_RECORDS)))
        buffer_printf(out, "syncing records %" PRIu64 "/%" PRIu64, arrived,
                      MAX(arrived, session->status.records));
}

static void format_position(buffer *out, const dashboard *self)
{
    const sheet *rows = dashboard_sheet(self);
    if (self->showing != SHOWING_TABLE) {
        if (self->page_lines > self->page_height)
            buffer_printf(out, "lines %d-%d of %d", self->page_top + 1,
                          self->page_top + self->page_height, self->page_lines);
    } else if (rows->sorting) {
        buffer_puts(out, "sorting...");
    } else if (rows->only) {
        buffer_printf(out, "%zu of %zu", rows->list.count, rows->list.total);
    } else if (rows->list.count > (size_t)self->page_height) {
        buffer_printf(out, "row %zu of %zu", MIN(rows->cursor + 1, rows->list.count),
                      rows->list.count);
    }
}

void header_draw_tabs(dashboard *self, pen line)
{
    const sheet *rows = dashboard_sheet(self);
    bool filtered = rows->only && self->showing == SHOWING_TABLE;
    buffer progress = {0}, position = {0};
    format_sync_progress(&progress, dashboard_model(self));
    format_position(&position, self);
    pen_split_end(&line, 1);
    if (progress.size)
        draw_at_end(&line, TONE_WARNING, buffer_text(&progress));
    if (position.size)
        draw_at_end(&line, TONE_TEXT, buffer_text(&position));
    int filter_width = filtered ? text_columns(buffer_text(&rows->filter_text)) + 8 : 0;
    draw_tabs(self, pen_room(&line) - filter_width, &line);
    if (filtered) {
        pen_text(&line, TONE_LABEL, " filter ");
        pen_text(&line, TONE_CHANGED, buffer_text(&rows->filter_text));
    }
    buffer_free(&progress);
    buffer_free(&position);
}
