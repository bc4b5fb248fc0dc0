#include "tui/past/event_search.h"

#include "app/xalloc.h"

/* An event is normally in a moment that is at most this much later. */
enum { DELAY_MS = HISTORY_GAP_MS };
/* The events of an outline's block are within this part of the whole outline from its end. */
enum { OUTLINE_PARTS = 500 };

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

static bool is_unseen(const mirror_event *event, const mirror_feed *seen)
{
    event_key key = event_key_of(event);
    return !event_key_find(&key, seen);
}

/* The first moment in a range, all in memory, whose newest event is unseen; 0 if there is none. */
static int64_t scan(playhead *reader, time_range within, const mirror_feed *seen)
{
    for (int64_t time_ms = within.from_ms; time_ms && time_ms <= within.to_ms;
         time_ms = reader->next_ms) {
        xcheck_ok(playhead_seek(reader, time_ms));
        const mirror_event *newest = newest_event(reader);
        if (reader->at_ms >= within.from_ms && newest && is_unseen(newest, seen))
            return reader->at_ms;
    }
    return 0;
}

/* The same for a range that ends with an event, and may be missing. Its last moment lists all of
 * its events, so the rest need not be fetched. */
static search_result search_stored(joined *past, playhead *reader, time_range within,
                                   const mirror_feed *seen)
{
    if (range_is_empty(joined_first_missing(past, within)))
        return (search_result){.moment_ms = scan(reader, within, seen)};
    time_range end = {MAX(within.from_ms, within.to_ms - DELAY_MS), within.to_ms};
    time_range needed = joined_first_missing(past, end);
    if (!range_is_empty(needed))
        return (search_result){.needed = needed};
    xcheck_ok(playhead_seek(reader, within.to_ms));
    const mirror_feed *events = &reader->state->events;
    const mirror_event *oldest = NULL, *event;
    for (pt_id id = events->last;
         (event = mirror_feed_find(events, id)) && event->time_ms >= within.from_ms - DELAY_MS &&
         is_unseen(event, seen);
         id--)
        oldest = event;
    if (!oldest)
        return (search_result){0};
    event_key key = event_key_of(oldest);
    search_result result = find_moment(past, reader, &key);
    if (range_is_empty(result.needed) && result.moment_ms < within.from_ms)
        result.moment_ms = scan(reader, end, seen);
    return result;
}

static search_result find_next(joined *past, playhead *reader, int64_t from_ms,
                               const mirror_feed *seen)
{
    const history *held = reader->of, *stored = &past->stored->blocks;
    int64_t held_ms = 0;
    for (size_t i = 0; i < held->count && !held_ms; i++) {
        const block *one = &held->blocks[i];
        if (one->flags & BLOCK_NEW_EVENT)
            held_ms =
                scan(reader, (time_range){MAX(one->first_ms, from_ms + 1), one->last_ms}, seen);
    }
    for (size_t i = 0; i < stored->count; i++) {
        const block *one = &stored->blocks[i];
        if (!(one->flags & BLOCK_NEW_EVENT) || one->last_ms <= from_ms)
            continue;
        int64_t part_ms = (history_last_ms(stored) - history_first_ms(stored)) / OUTLINE_PARTS;
        int64_t first_ms = MAX(one->first_ms, one->last_ms - part_ms - DELAY_MS);
        if (held_ms && first_ms >= held_ms)
            break;
        search_result result = search_stored(
            past, reader, (time_range){MAX(first_ms, from_ms + 1), one->last_ms}, seen);
        if (!range_is_empty(result.needed) ||
            (result.moment_ms && (!held_ms || result.moment_ms < held_ms)))
            return result;
    }
    return (search_result){.moment_ms = held_ms};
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
