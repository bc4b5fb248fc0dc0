#include "tui/chrome/banners.h"

#include <inttypes.h>

#include "console/text/diagnosis.h"
#include "console/text/format.h"
#include "console/text/time_spec.h"
#include "tui/chrome/timeline.h"
#include "tui/state/display.h"

enum { BANNER_LINES = 3 };

/* Takes the text out of its buffer. */
static void draw_banner(const dashboard *self, area *rest, tone style, buffer *text)
{
    int lines = MIN(scroll_text_height(buffer_text(text), rest->width - 2), BANNER_LINES);
    scroll_text_block(self->screen, area_take_top(rest, lines), style, buffer_text(text));
    buffer_free(text);
}

static void draw_simulation(const dashboard *self, area *rest)
{
    const session_mirror *session = dashboard_shown(self);
    const mirror_peer *first = NULL;
    size_t count = 0;
    for (const mirror_peer *peer = id_map_first(&session->peers); peer; peer = id_map_next(peer))
        if (peer->simulated && count++ == 0)
            first = peer;
    if (!first)
        return;
    buffer text = {0};
    buffer_puts(&text, "SIMULATED: ");
    format_peer(&text, session, first->entry.id);
    buffer_printf(&text, " has %s", first->simulated);
    if (count > 1)
        buffer_printf(&text, " (and %zu more)", count - 1);
    buffer_printf(&text, ". \":simulate id:%" PRIu64 "\" ends it.", first->entry.id);
    draw_banner(self, rest, TONE_WARNING, &text);
}

/* A narrow header drops facts, and this one must not go unseen. */
static void draw_made_up(const dashboard *self, area *rest)
{
    const pt_value *what = pairs_find(&dashboard_shown(self)->status.facts, "simulated");
    if (!what || what->kind != PT_TEXT)
        return;
    buffer text = {0};
    buffer_printf(&text, "SIMULATED: %s", what->as.text);
    draw_banner(self, rest, TONE_WARNING, &text);
}

static void draw_staleness(const dashboard *self, area *rest)
{
    buffer text = {0};
    if (dashboard_client_state(self) != CLIENT_STALE)
        return;
    if (dashboard_live(self)->incarnation) {
        buffer_puts(&text, "STALE: this data is ");
        format_span(&text, client_age_ms(self->client));
        buffer_puts(&text, " old. ");
    }
    buffer_puts(&text, "Trying again: ");
    display_concealed(&text, self, &self->target, client_trouble(self->client));
    draw_banner(self, rest, TONE_STALE, &text);
}

static void draw_diagnosis(const dashboard *self, area *rest)
{
    buffer text = {0};
    if (!self->past && dashboard_client_state(self) != CLIENT_LIVE)
        return;
    buffer_puts(&text, "THE TROUBLE IS AT THE HOST: ");
    size_t bare = text.size;
    diagnose_host(&text, dashboard_shown(self));
    if (text.size > bare)
        draw_banner(self, rest, TONE_BAD, &text);
    buffer_free(&text);
}

static void draw_flaws(const dashboard *self, area *rest)
{
    buffer text = {0};
    if (self->playback.file)
        recording_describe_flaws(&text, self->playback.file, self->target.name);
    if (text.size)
        draw_banner(self, rest, TONE_WARNING, &text);
}

static void draw_moment(dashboard *self, area *rest)
{
    const keymap *keys = &self->keys;
    buffer text = {0};
    if (self->client) {
        buffer_puts(&text, "PAUSED at ");
        format_clock(&text, self->past->status.time_ms);
        buffer_printf(&text, ". %s%s/%s step, %s marks, %s resumes.",
                      dashboard_client_state(self) == CLIENT_LIVE ? "The game goes on. " : "",
                      keymap_label(keys, "earlier").text, keymap_label(keys, "later").text,
                      keymap_label(keys, "mark").text, keymap_label(keys, "pause").text);
    } else {
        buffer_puts(&text, "REPLAY at ");
        moment_format(&text, self->past->status.time_ms);
        buffer_printf(&text, ", %s at %gx. %s/%s step, %s/%s speed.",
                      self->playback.playing ? "playing" : "paused", self->playback.speed,
                      keymap_label(keys, "earlier").text, keymap_label(keys, "later").text,
                      keymap_label(keys, "slower").text, keymap_label(keys, "faster").text);
    }
    draw_banner(self, rest, TONE_PAUSED, &text);
    if (playback_history(self)->count > 0)
        timeline_draw(self, line_writer_at(self->screen, area_inset(area_take_top(rest, 1), 1), 0));
}

void banners_draw(dashboard *self, area *rest)
{
    draw_staleness(self, rest);
    draw_flaws(self, rest);
    if (self->past)
        draw_moment(self, rest);
    draw_made_up(self, rest);
    draw_simulation(self, rest);
    draw_diagnosis(self, rest);
}
