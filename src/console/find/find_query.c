#include "console/find/find_query.h"

#include "app/xalloc.h"
#include "base/fold.h"
#include "base/parse.h"
#include "console/filter/review.h"
#include "console/filter/subject.h"

/* clang-format off */
static const struct {
    const char *words; /* that choose it */
    row_kind rows;
    const char *noun, *joiner; /* how it is read back, before the filter if there is one */
} subjects[] = {
    [FIND_EVENTS] = {.words = "events,event", .rows = ROWS_EVENTS,
                     .noun = "events", .joiner = "with"},
    [FIND_PLAYER] = {.words = "player,players", .rows = ROWS_EVENTS,
                     .noun = "events", .joiner = "about the player"},
    [FIND_PEERS] = {.words = "peers,peer", .rows = ROWS_PEERS, .noun = "peers", .joiner = "where"},
    [FIND_RECORDS] = {.words = "records,record", .rows = ROWS_RECORDS,
                      .noun = "records", .joiner = "where"},
    [FIND_REMOVED] = {.words = "removed,gone,vanished,deleted", .rows = ROWS_RECORDS,
                      .noun = "removed records", .joiner = "where"},
};
/* clang-format on */

/* Returns the position after the time, or NULL. */
static const char *take_time(const char *flag, const char *at, char **slot, pt_error *error)
{
    words time = {0};
    if (!*at)
        error_set(error, "%s needs a time, such as 21:00 or -2h", flag);
    at = *at ? words_take(at, &time, error) : NULL;
    if (at) {
        free(*slot);
        *slot = xstrdup(time.items[0]);
    }
    words_free(&time);
    return at;
}

/* Copies the line without --since and --until, and without blanks at its ends. */
static bool take_times(const char *line, find_query *out, buffer *rest, pt_error *error)
{
    for (const char *at = words_skip_blanks(line); *at;) {
        bool starts_word = at == line || at[-1] == ' ';
        const char *since = starts_word ? words_skip(at, "--since") : NULL;
        const char *until = starts_word ? words_skip(at, "--until") : NULL;
        const char *end = *at == '"' ? quoted_take(at, NULL) : NULL;
        if (since || until) {
            at = since ? take_time("--since", since, &out->since, error)
                       : take_time("--until", until, &out->until, error);
            if (!at)
                return false;
        } else {
            end = end ? end : at + 1;
            buffer_append(rest, at, (size_t)(end - at));
            at = end;
        }
    }
    while (rest->size > 0 && rest->data[rest->size - 1] == ' ')
        buffer_truncate(rest, rest->size - 1);
    return true;
}

/* Returns the text after the subject. In "peer = 3", the first word is a column instead. */
static const char *take_subject(const char *text, const session_mirror *session, find_subject *out)
{
    char word[PT_MAX_NAME + 1];
    size_t size = strcspn(text, " ");
    const char *after = words_skip_blanks(text + size);
    bool is_compared = (*after && strchr("=<>~", *after)) || strncmp(after, "!=", 2) == 0;
    text_clean(word, sizeof word, text, size);
    for (size_t i = 0; i < COUNT(subjects) && !is_compared; i++) {
        if (list_find(subjects[i].words, word) >= 0) {
            *out = (find_subject)i;
            return after;
        }
    }
    row_kind rows = filter_guess_kind(text, session);
    *out = rows == ROWS_PEERS ? FIND_PEERS : rows == ROWS_RECORDS ? FIND_RECORDS : FIND_EVENTS;
    return text;
}

static bool read_player(find_query *self, const session_mirror *session, pt_error *error)
{
    buffer name = {0};
    const char *end =
        words_quote_opens(self->text, self->text) ? quoted_take(self->text, &name) : NULL;
    if (end && !*end) {
        free(self->text);
        self->text = xstrdup(buffer_text(&name));
    }
    buffer_free(&name);
    if (!*self->text)
        return fail(error, "player needs a name, as in: player Mika");
    for (const mirror_peer *peer = id_map_first(&session->peers); peer; peer = id_map_next(peer))
        if (peer->name && fold_equal(peer->name, self->text))
            self->player = peer->entry.id;
    self->player_incarnation = session->incarnation;
    return true;
}

static bool read_filter(find_query *self, const session_mirror *session, pt_error *error)
{
    if (*self->text && !(self->only = filter_parse(self->rows, self->text, error)))
        return false;
    if (filter_first_finding(self->only, session, &self->warning) == FILTER_IMPOSSIBLE)
        return fail(error, "%s", self->warning.text);
    return true;
}

static void narrow(find_query *self, const session_mirror *session)
{
    history_query *span = &self->span;
    const char *type = filter_required_value(self->only, "type");
    const char *id = filter_required_value(self->only, "id");
    *span = (history_query){.kind = QUERY_SPAN, .brief = true, .tables = TABLE_BIT(TABLE_EVENTS)};
    if (self->rows == ROWS_EVENTS)
        return;
    span->tables = filter_needs_records(self->only) || self->rows == ROWS_RECORDS
                       ? TABLE_BIT(TABLE_RECORDS)
                       : 0;
    if (self->rows == ROWS_PEERS || filter_uses(self->only, "owner") ||
        filter_has_plain_words(self->only))
        span->tables |= TABLE_BIT(TABLE_PEERS);
    uint64_t number;
    if (id && parse_uint(id, &number))
        *(self->rows == ROWS_PEERS ? &span->peer : &span->record) = number;
    for (size_t i = 0; type && self->rows == ROWS_RECORDS && i < PT_MAX_TYPES; i++)
        if (session->types[i] && name_equal(session->types[i]->name, type))
            text_copy(span->type, sizeof span->type, session->types[i]->name);
}

bool find_query_parse(const char *line, const session_mirror *session, find_query *out,
                      pt_error *error)
{
    buffer rest = {0};
    *out = (find_query){0};
    bool ok = take_times(line, out, &rest, error);
    if (ok && rest.size == 0)
        ok = fail(error, "say what to find, such as: Mika, rtt>300 or removed type=Chest");
    if (ok)
        out->text = xstrdup(take_subject(buffer_text(&rest), session, &out->subject));
    buffer_free(&rest);
    out->rows = subjects[out->subject].rows;
    if (!ok || !(out->subject == FIND_PLAYER ? read_player : read_filter)(out, session, error))
        return false;
    const char *noun = subjects[out->subject].noun, *joiner = subjects[out->subject].joiner;
    out->reading = *out->text ? xformat("%s %s %s", noun, joiner, out->text) : xstrdup(noun);
    narrow(out, session);
    return true;
}

void find_query_free(find_query *self)
{
    filter_free(self->only);
    free(self->text);
    free(self->since);
    free(self->until);
    free(self->reading);
    *self = (find_query){0};
}
