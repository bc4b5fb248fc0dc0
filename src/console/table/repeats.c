#include "console/table/repeats.h"

#include <ctype.h>
#include <inttypes.h>

#include "app/xalloc.h"
#include "net/address.h"
#include "os/locale.h"
#include "wire/value_text.h"

enum {
    LONGEST_PAUSE_MS = 60000,
    LEAST_INTERLEAVED = 3, /* two alike with another event between them keep their own rows */
    LEAST_FLOOD = 8        /* of refusals that differ in the name */
};

/* An event, and the text that is the same for its repeats. */
typedef struct candidate {
    struct repeat_slot *slot;
    const char *key;
    size_t key_offset;
} candidate;

void repeats_clear(repeats *self)
{
    memset(self, 0, sizeof *self);
}

void repeats_add(repeats *self, pt_id id)
{
    self->slots[id % MIRROR_FEED_SIZE] = (struct repeat_slot){.id = id, .group.newest = id};
}

pt_id repeats_newest(const repeats *self, pt_id id)
{
    const struct repeat_slot *slot = self ? &self->slots[id % MIRROR_FEED_SIZE] : NULL;
    return slot && slot->id == id ? slot->group.newest : id;
}

const repeat_group *repeats_find(const repeats *self, pt_id id)
{
    const struct repeat_slot *slot = self ? &self->slots[id % MIRROR_FEED_SIZE] : NULL;
    bool leads = slot && slot->id == id && slot->group.newest == id;
    return leads && slot->group.count > 1 ? &slot->group : NULL;
}

static const char *text_after_name(const mirror_event *event)
{
    const pt_value *name = pairs_find(&event->details, "name");
    const char *text = event->text;
    if (name && name->kind == PT_TEXT && strncmp(text, name->as.text, strlen(name->as.text)) == 0)
        return text + strlen(name->as.text);
    if (strncmp(text, "peer ", 5) == 0 && isdigit((unsigned char)text[5]))
        return text + 5 + strspn(text + 5, "0123456789");
    return text;
}

/* Each attempt to join has a new peer id, port and duration, so those are left out. */
static void append_key(buffer *out, const mirror_event *event, bool without_name)
{
    bool is_attempt = pairs_find(&event->details, "stage") != NULL;
    buffer_printf(out, "%s\x1f%" PRIu64 "\x1f", event->kind, is_attempt ? 0 : event->peer);
    buffer_puts(out, without_name ? text_after_name(event) : event->text);
    for (size_t i = 0; i < event->details.count; i++) {
        const pt_pair *pair = &event->details.items[i];
        if ((is_attempt && strcmp(pair->name, "stayed_ms") == 0) ||
            (without_name && strcmp(pair->name, "name") == 0))
            continue;
        buffer_printf(out, "\x1f%s=", pair->name);
        if (pair->value.kind == PT_TEXT && strcmp(pair->name, "address") == 0)
            buffer_append(out, pair->value.as.text, address_host_length(pair->value.as.text));
        else
            value_format(out, &pair->value, NULL, VALUE_EXACT);
    }
}

static int by_key_then_id(const void *first, const void *second)
{
    const candidate *a = first, *b = second;
    int order = strcmp(a->key, b->key);
    return order ? order : (a->slot->id > b->slot->id) - (a->slot->id < b->slot->id);
}

/* Lists the newest event of each group so far, with equal keys together. A gap has no key, and
 * gives the events after it new ones. */
static size_t list_candidates(repeats *self, const mirror_feed *feed, bool floods, candidate *out,
                              buffer *keys)
{
    size_t count = 0;
    pt_id last_gap = 0;
    for (pt_id id = mirror_feed_first(feed); id <= feed->last; id++) {
        const mirror_event *event = mirror_feed_find(feed, id);
        struct repeat_slot *slot = &self->slots[id % MIRROR_FEED_SIZE];
        if (event && strcmp(event->kind, "gap") == 0)
            last_gap = id;
        if (!event || last_gap == id || slot->id != id || slot->group.newest != id ||
            (floods && strcmp(event->kind, "refused") != 0))
            continue;
        if (!floods)
            slot->group = (repeat_group){
                .newest = id, .count = 1, .first_ms = event->time_ms, .last_ms = event->time_ms};
        out[count++] = (candidate){.slot = slot, .key_offset = keys->size};
        buffer_printf(keys, "%" PRIu64 "\x1f", last_gap);
        append_key(keys, event, floods);
        buffer_append(keys, "", 1);
    }
    xcheck_ok(!keys->failed);
    for (size_t i = 0; i < count; i++)
        out[i].key = keys->data + out[i].key_offset;
    qsort(out, count, sizeof *out, by_key_then_id);
    return count;
}

static bool continues(const candidate *earlier, const candidate *later)
{
    return strcmp(earlier->key, later->key) == 0 &&
           later->slot->group.first_ms - earlier->slot->group.last_ms <= LONGEST_PAUSE_MS;
}

static void merge(const candidate *run, size_t count, bool floods)
{
    repeat_group *into = &run[count - 1].slot->group;
    for (size_t i = 0; i + 1 < count; i++) {
        repeat_group *from = &run[i].slot->group;
        into->count += from->count;
        into->first_ms = MIN(into->first_ms, from->first_ms);
        from->newest = into->newest;
    }
    into->is_flood = floods;
}

static bool is_worth_folding(const candidate *run, size_t count, bool floods)
{
    if (floods)
        return count >= LEAST_FLOOD;
    return count >= LEAST_INTERLEAVED || (count == 2 && run[0].slot->id + 1 == run[1].slot->id);
}

static void group_by_key(repeats *self, const mirror_feed *feed, bool floods)
{
    candidate *all = xmalloc(MIRROR_FEED_SIZE * sizeof *all);
    buffer keys = {0};
    size_t count = list_candidates(self, feed, floods, all, &keys);
    for (size_t start = 0, end = 1; start < count; start = end++) {
        while (end < count && continues(&all[end - 1], &all[end]))
            end++;
        if (is_worth_folding(all + start, end - start, floods))
            merge(all + start, end - start, floods);
    }
    buffer_free(&keys);
    free(all);
}

void repeats_group(repeats *self, const mirror_feed *feed)
{
    group_by_key(self, feed, false);
    group_by_key(self, feed, true);
    /* A member of a group that then joined a flood is two steps from its row. */
    for (struct repeat_slot *slot = self->slots; slot < self->slots + MIRROR_FEED_SIZE; slot++)
        slot->group.newest = repeats_newest(self, slot->group.newest);
}

void repeat_group_format_count(const repeat_group *group, buffer *out)
{
    int64_t seconds = (MAX(group->last_ms - group->first_ms, 0) + 500) / 1000;
    buffer_printf(out, "%s%zu in ", os_locale_is_utf8() ? "×" : "x", group->count);
    if (seconds < 120)
        buffer_printf(out, "%" PRId64 "s", MAX(seconds, 1));
    else if (seconds < 7200)
        buffer_printf(out, "%" PRId64 "m", (seconds + 30) / 60);
    else
        buffer_printf(out, "%" PRId64 "h", (seconds + 1800) / 3600);
}

void repeat_group_format(const repeat_group *group, buffer *out)
{
    repeat_group_format_count(group, out);
    if (group->is_flood)
        buffer_puts(out, ", several names");
}
