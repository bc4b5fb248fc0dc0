#include "tui/past/event_search.h"

#include "app/xalloc.h"

/* An event is normally in a moment that is at most this much later. */
enum { DELAY_MS = HISTORY_GAP_MS };

event_key event_key_of(const mirror_event *event)
{
    event_key key = {.time_ms = event->time_ms};
    text_copy(key.kind, sizeof key.kind, event->kind);
    text_copy(key.text, sizeof key.text, event->text);
    return key;
}

const mirror_event *event_key_find(const event_key *key, const mirror_feed *feed)
{
    const mirror_event *event;
    for (pt_id id = feed->last; (event = mirror_feed_find(feed, id)); id--)
        if (event->time_ms == key->time_ms && strcmp(event->kind, key->kind) == 0 &&
            strcmp(event->text, key->text) == 0)
            return event;
    return NULL;
}

static bool is_about_events(void *user, message *in)
{
    (void)user;
    return in->type == ADMIN_EVENT || in->type == HISTORY_NOTE || in->type == HISTORY_FEED;
}

static playhead event_reader(joined *past)
{
    return (playhead){.of = joined_history(past), .wanted = is_about_events};
}

static const mirror_event *newest_event(const playhead *reader)
{
    return mirror_feed_find(&reader->state->events, reader->state->events.last);
}

/* Moves the reader, unless something must be fetched first. */
static time_range seek(joined *past, playhead *reader, int64_t time_ms)
{
    time_range needed = joined_needed_for(past, time_ms);
    if (range_is_empty(needed))
        xcheck_ok(playhead_seek(reader, time_ms));
    return needed;
}

/* Adds the missing time just after a needed moment, so that one fetch is usually enough. */
static search_result need_with_delay(joined *past, int64_t time_ms)
{
    return (search_result){
        .needed = joined_first_missing(past, (time_range){time_ms, time_ms + DELAY_MS})};
}

static search_result find_moment(joined *past, playhead *reader, const event_key *key)
{
    time_range needed = seek(past, reader, key->time_ms);
    if (!range_is_empty(needed))
        return need_with_delay(past, needed.from_ms);
    int64_t at_time_ms = reader->at_ms;
    for (pt_id searched = 0;;) {
        const mirror_feed *events = &reader->state->events;
        if (events->last != searched && event_key_find(key, events))
            return (search_result){.moment_ms = reader->at_ms};
        searched = events->last;
        needed = joined_first_missing(
            past, (time_range){reader->at_ms, reader->next_ms ? reader->next_ms : INT64_MAX});
        if (!range_is_empty(needed) && reader->at_ms <= key->time_ms + DELAY_MS)
            return need_with_delay(past, needed.from_ms);
        if (!range_is_empty(needed) || !reader->next_ms)
            return (search_result){.moment_ms = at_time_ms};
        int64_t keyframe_ms = reader->keyframe_ms;
        xcheck_ok(playhead_seek(reader, reader->next_ms));
        searched = reader->keyframe_ms == keyframe_ms ? searched : 0;
    }
}

search_result event_search_moment(joined *past, const event_key *key)
{
    playhead reader = event_reader(past);
    search_result result = find_moment(past, &reader, key);
    playhead_free(&reader);
    return result;
}

/* The times of the first block with a new event that ends after a time. */
static time_range next_flagged(const history *past, int64_t after_ms)
{
    for (size_t i = 0; i < past->count; i++) {
        const block *one = &past->blocks[i];
        if (one->flags & BLOCK_NEW_EVENT && one->last_ms > after_ms)
            return (time_range){MAX(one->first_ms, after_ms + 1), one->last_ms};
    }
    return (time_range){0};
}

static bool has_unseen_event(const playhead *reader, const mirror_feed *seen)
{
    const mirror_event *newest = newest_event(reader);
    if (!newest)
        return false;
    event_key key = event_key_of(newest);
    return !event_key_find(&key, seen);
}

static search_result find_next(joined *past, playhead *reader, int64_t from_ms,
                               const mirror_feed *seen)
{
    for (int64_t after_ms = from_ms;;) {
        time_range held = next_flagged(reader->of, after_ms);
        time_range stored = next_flagged(&past->stored->blocks, after_ms);
        bool is_held =
            range_is_empty(stored) || (!range_is_empty(held) && held.from_ms <= stored.from_ms);
        time_range flagged = is_held ? held : stored;
        if (range_is_empty(flagged))
            return (search_result){0};
        time_range needed = joined_first_missing(past, flagged);
        if (!range_is_empty(needed))
            return (search_result){.needed = needed};
        for (int64_t time_ms = flagged.from_ms; time_ms && time_ms <= flagged.to_ms;
             time_ms = reader->next_ms) {
            xcheck_ok(playhead_seek(reader, time_ms));
            if (reader->at_ms > from_ms && has_unseen_event(reader, seen))
                return (search_result){.moment_ms = reader->at_ms};
        }
        after_ms = flagged.to_ms;
    }
}

search_result event_search_next(joined *past, int64_t from_ms, const mirror_feed *seen)
{
    playhead reader = event_reader(past);
    search_result result = find_next(past, &reader, from_ms, seen);
    playhead_free(&reader);
    return result;
}

/* The end of the last block with a new event that ends before a time; 0 if there is none. */
static int64_t last_flagged_ms(const history *past, int64_t before_ms)
{
    for (size_t i = past->count; i-- > 0;)
        if (past->blocks[i].flags & BLOCK_NEW_EVENT && past->blocks[i].last_ms < before_ms)
            return past->blocks[i].last_ms;
    return 0;
}

static int64_t first_ms_of(joined *past)
{
    const history *held = joined_history(past);
    return MIN(held->count ? history_first_ms(held) : INT64_MAX,
               past->stored->count ? past->stored->stretches[0].from_ms : INT64_MAX);
}

/* A moment has the events before it, but only those since the session last started. */
static search_result find_previous(joined *past, playhead *reader, int64_t from_ms)
{
    int64_t first_ms = first_ms_of(past);
    for (int64_t time_ms = from_ms - 1; time_ms >= first_ms;) {
        time_range needed = seek(past, reader, time_ms);
        if (!range_is_empty(needed))
            return (search_result){.needed = needed};
        const mirror_event *newest = newest_event(reader);
        int64_t latest_ms = reader->at_ms;
        if (newest && newest->time_ms >= first_ms && latest_ms < from_ms) {
            event_key key = event_key_of(newest);
            search_result result = find_moment(past, reader, &key);
            result.moment_ms = MIN(result.moment_ms, latest_ms);
            return result;
        }
        time_ms = MAX(last_flagged_ms(reader->of, time_ms),
                      last_flagged_ms(&past->stored->blocks, time_ms));
    }
    return (search_result){0};
}

search_result event_search_previous(joined *past, int64_t from_ms)
{
    playhead reader = event_reader(past);
    search_result result = find_previous(past, &reader, from_ms);
    playhead_free(&reader);
    return result;
}
