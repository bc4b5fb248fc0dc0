#include "tui/state/finding.h"

#include "tui/state/navigate.h"

enum { PROGRESS_MS = 200, CATCH_UP_MS = 3000 };

void finding_reset(finding *self)
{
    finder_free(self->search);
    buffer_free(&self->status);
    *self = (finding){0};
}

static const find_match *shown_match(const finding *self)
{
    ptrdiff_t position =
        self->search ? match_list_position(&self->search->matches, self->shown) : -1;
    return position < 0 ? NULL : &self->search->matches.items[position];
}

void finding_describe(const dashboard *self, buffer *out)
{
    const finder *search = self->find.search;
    if (finder_is_running(search)) {
        buffer_printf(out, "Searching: %d%%...", finder_percent(search));
        return;
    }
    if (search->stage == FIND_FAILED) {
        buffer_printf(out, "The search failed: %s.", search->error.text);
        return;
    }
    buffer_puts(out, search->stage == FIND_CANCELLED ? "Cancelled" : "Searched ");
    if (search->reached_ms > search->first_ms || search->stage != FIND_CANCELLED) {
        buffer_puts(out, search->stage == FIND_CANCELLED ? " after searching " : "");
        finder_describe_span(search, out);
    }
    if (search->matches.overflowed)
        buffer_printf(out, ", and stopped at %d matches; add --since TIME for later ones",
                      FINDING_MAX_MATCHES);
    else if (self->find.why_own)
        buffer_printf(out, ", as this dashboard saw it: %s", self->find.why_own);
    buffer_puts(out, ".");
}

static void append_outcome(const dashboard *self, buffer *out)
{
    const finder *search = self->find.search;
    const match_list *found = &search->matches;
    const find_match *match = shown_match(&self->find);
    const char *more = search->stage != FIND_DONE || found->overflowed ? "+" : "";
    if (match)
        buffer_printf(out, "Match %td of %zu%s for ", match - found->items + 1, found->count, more);
    else if (found->count > 0)
        buffer_printf(out, "%zu%s found for ", found->count, more);
    else
        buffer_puts(out, search->stage == FIND_DONE ? "No match for " : "Finding ");
    buffer_puts(out, search->query.reading);
    if (match)
        buffer_printf(out, ", at %s: %s", playback_time_text(self, match->time_ms).text,
                      match->text);
    buffer_puts(out, ".");
    if (!match || *more) {
        buffer_puts(out, " ");
        finding_describe(self, out);
    }
}

static void append_keys(const dashboard *self, buffer *out)
{
    const finder *search = self->find.search;
    fixed_text next = keymap_label(&self->keys, "next_match");
    fixed_text previous = keymap_label(&self->keys, "previous_match");
    fixed_text list = keymap_label(&self->keys, "matches");
    fixed_text back = keymap_label(&self->keys, "back");
    if (search->matches.count > (self->find.shown ? 1 : 0) && *next.text && *previous.text)
        buffer_printf(out, " %s/%s step, %s lists.", next.text, previous.text,
                      *list.text ? list.text : ":find");
    if (finder_is_running(search) && *back.text)
        buffer_printf(out, " %s cancels.", back.text);
}

/* Sets the status message. It stays until it is replaced, or the present is shown again. */
static void report(dashboard *self)
{
    const finder *search = self->find.search;
    const char *warning = finder_warning(search);
    buffer *text = &self->find.status;
    buffer_truncate(text, 0);
    append_outcome(self, text);
    append_keys(self, text);
    if (warning)
        buffer_printf(text, " Warning: %s", warning);
    tone style = search->stage == FIND_FAILED ? TONE_BAD : warning ? TONE_WARNING : TONE_TEXT;
    dashboard_message(self, style, "%s", buffer_text(text));
    self->message_expires_ms = 0;
    self->changed = true;
}

/* Progress never replaces another message, such as a command's result. */
static bool owns_message(const dashboard *self)
{
    return strcmp(buffer_text(&self->message), buffer_text(&self->find.status)) == 0;
}

/* Returns NULL if the session's history can be searched. */
static const char *why_own_history(const dashboard *self)
{
    history_offer offer = client_history_offer(self->client);
    if (offer == HISTORY_UNSUPPORTED)
        return "the session is from an older release, which keeps no history";
    if (offer == HISTORY_OFF)
        return "the session keeps no history";
    return client_state_of(self->client) == CLIENT_LIVE ? NULL : "the session is not answering";
}

static int64_t paused_ms(const dashboard *self)
{
    return self->past && !self->playback.playing ? playback_moment_ms(self) : 0;
}

bool finding_start(dashboard *self, const char *line, pt_error *error)
{
    find_query query;
    if (!find_query_parse(line, dashboard_live(self), &query, error)) {
        find_query_free(&query);
        return false;
    }
    const recording *file = self->playback.file;
    const char *why_own = file ? NULL : why_own_history(self);
    finder_config config = {.link = why_own ? NULL : self->client,
                            .own = file ? &file->past : &self->playback.live.past,
                            .limit = FINDING_MAX_MATCHES,
                            .hide_addresses = self->hide_addresses};
    finding_reset(&self->find);
    self->find = (finding){.search = finder_start(&query, &config),
                           .why_own = why_own,
                           .jump_wanted = true,
                           .view = self->current,
                           .moment_ms = paused_ms(self)};
    report(self);
    return true;
}

static void select_row(dashboard *self, const char *view_name, row_kind rows, pt_id id)
{
    view_state *table = dashboard_view_of(self, rows);
    const session_mirror *session = dashboard_shown(self);
    cell_source at = dashboard_source(self, row_find(rows, session, id));
    if (at.row && !filter_matches(table->filter, &at))
        view_state_filter(table, "", NULL);
    table->selected = id;
    table->selection_lost = false;
    table->incarnation = session->incarnation; /* or the selection would be dropped */
    table->cursor = MAX(table->cursor, 1);     /* at the top, it would follow the newest event */
    table->outdated = true;
    navigate_to_named_view(self, view_name);
}

static mirror_event event_of(const find_match *match)
{
    return (mirror_event){
        .time_ms = match->time_ms, .kind = match->kind, .text = match->text, .peer = match->peer};
}

static void on_arrival(dashboard *self)
{
    const find_match *match = shown_match(&self->find);
    if (!match)
        return;
    const find_query *query = &self->find.search->query;
    mirror_event like = event_of(match);
    const void *row = query->rows == ROWS_EVENTS
                          ? playback_find_event(self, &like)
                          : row_find(query->rows, dashboard_shown(self), match->id);
    cell_source at = dashboard_source(self, row);
    int64_t next_ms = self->playback.head.next_ms;
    /* The dashboard's own moments fall between the session's, so it may show the change later. */
    if (self->find.catching_up && !(row && filter_matches(query->only, &at))) {
        self->find.catching_up =
            next_ms > playback_moment_ms(self) && next_ms <= match->moment_ms + CATCH_UP_MS;
        playback_goto_then(self, self->find.catching_up ? next_ms : match->moment_ms, on_arrival);
        return;
    }
    if (query->rows == ROWS_EVENTS)
        select_row(self, "events", ROWS_EVENTS, row ? ((const mirror_event *)row)->id : 0);
    else
        select_row(self, query->rows == ROWS_PEERS ? "peers" : "records", query->rows, match->id);
    report(self);
    if (!row)
        dashboard_message(self, TONE_WARNING, "%s Its row is not in the moment shown.",
                          buffer_text(&self->find.status));
}

void finding_show(dashboard *self, size_t position)
{
    const find_match *match = &self->find.search->matches.items[position];
    self->find.shown = match->serial;
    self->find.jump_wanted = false;
    self->find.catching_up =
        self->find.search->query.subject != FIND_REMOVED && !match->is_fleeting;
    self->playback.playing = false;
    playback_goto_then(self, match->moment_ms, on_arrival);
}

void finding_step(dashboard *self, int direction)
{
    const finder *search = self->find.search;
    if (!search) {
        dashboard_message(self, TONE_TEXT, "Search the history with :find first");
        return;
    }
    const match_list *found = &search->matches;
    ptrdiff_t from = match_list_position(found, self->find.shown);
    ptrdiff_t to = from < 0 && direction < 0 ? (ptrdiff_t)found->count - 1 : from + direction;
    if (to >= 0 && (size_t)to < found->count)
        finding_show(self, (size_t)to);
    else if (found->count == 0 ||
             (direction > 0 && (search->stage != FIND_DONE || found->overflowed)))
        report(self);
    else
        dashboard_message(self, TONE_TEXT, "There is no %s match for %s",
                          direction > 0 ? "later" : "earlier", search->query.reading);
}

bool finding_cancel(dashboard *self)
{
    if (!self->find.search || !finder_is_running(self->find.search))
        return false;
    playback_cancel(self);
    finder_cancel(self->find.search);
    report(self);
    return true;
}

void finding_update(dashboard *self, uint64_t now_ms)
{
    finding *find = &self->find;
    if (!find->search)
        return;
    if (!finder_is_running(find->search)) {
        if (find->shown && !self->past && self->message.size && owns_message(self))
            dashboard_clear_message(self);
        return;
    }
    finder_update(find->search);
    bool has_ended = !finder_is_running(find->search);
    find->jump_wanted &=
        !self->modal && self->current == find->view && paused_ms(self) == find->moment_ms;
    if (find->jump_wanted && find->search->matches.count > 0) {
        finding_show(self, 0);
    } else if (has_ended || now_ms >= find->drawn_ms + PROGRESS_MS) {
        find->drawn_ms = now_ms;
        self->changed = true;
        if (self->message.size == 0 || owns_message(self) || (has_ended && !find->shown))
            report(self);
    }
}

bool finding_is_reading(const finding *self)
{
    return self->search && finder_is_running(self->search) && !self->search->is_waiting;
}
