/* A rate covers the last two periods, as a link's bytes a second do, and a period ends when new
 * link figures arrive. A console can then subtract the rows from the session's traffic. */
#include "agent/tables/traffic.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "agent/core/refused_calls.h"
#include "base/text.h"
#include "wire/traffic_row.h"

enum {
    PERIOD_MS = 1000,
    LINK_PAUSE_MS = 500,    /* between two rounds of link figures */
    LINK_OVERDUE_MS = 1500, /* after which a period no longer waits for the next round */
    IDLE_MS = 60000         /* after which a row is removed */
};

typedef struct counted_row {
    row base;
    traffic_row shown;
    traffic_count before;
    uint64_t active_ms;
} counted_row;

int pt_agent_add_packet_kind(pt_agent *agent, const char *name)
{
    char clean[PT_MAX_NAME + 1];
    if (!agent || !name || !*name || strcmp(name, TRAFFIC_REST_NAME) == 0) {
        refusal_log(agent, __func__, "`name` is NULL, empty or \"" TRAFFIC_REST_NAME "\"");
        return -1;
    }
    traffic_counts *self = &agent->traffic;
    text_copy(clean, sizeof clean, name);
    for (size_t i = 0; i < self->kind_count; i++)
        if (strcmp(self->kind_names[i], clean) == 0)
            return (int)i;
    if (self->kind_count == PT_MAX_PACKET_KINDS)
        refusal_log(agent, __func__, "there are already %d packet kinds", PT_MAX_PACKET_KINDS);
    else if (!(self->kind_names[self->kind_count] = strdup(clean)))
        refusal_log(agent, __func__, "out of memory");
    else
        return (int)self->kind_count++;
    return -1;
}

static inline void add(traffic_counter *to, pt_flow way, size_t bytes, size_t updates)
{
    to->now.bytes[way != PT_INCOMING] += bytes;
    to->now.updates += updates;
}

void pt_agent_count_kind(pt_agent *agent, int kind, pt_flow way, size_t bytes, size_t updates)
{
    if (agent && (size_t)kind < agent->traffic.kind_count)
        add(&agent->traffic.kinds[kind], way, bytes, updates);
    else if (kind != -1) /* that failure has been logged */
        refusal_log(agent, __func__, "%d is not from pt_agent_add_packet_kind()", kind);
}

static inline type_counters *counters_of(const pt_agent *agent, int type)
{
    return agent && (unsigned)type < PT_MAX_TYPES ? agent->traffic.types[type] : NULL;
}

void pt_agent_count_type(pt_agent *agent, int type, pt_flow way, size_t bytes, size_t updates)
{
    type_counters *of = counters_of(agent, type);
    if (of)
        add(&of->whole, way, bytes, updates);
    else
        refusal_log(agent, __func__, "%d is not a type that pt_agent_add_type() returned", type);
}

void pt_agent_count_field(pt_agent *agent, int type, size_t field, pt_flow way, size_t bytes,
                          size_t updates)
{
    type_counters *of = counters_of(agent, type);
    if (of && field < of->type->count)
        add(&of->fields[field], way, bytes, updates);
    else
        refusal_log(agent, __func__, "there is no field %zu in type %d", field, type);
}

void pt_agent_count_peer(pt_agent *agent, pt_id id, size_t updates)
{
    peer_row *peer = agent ? table_find(&agent->tables[TABLE_PEERS], id) : NULL;
    if (!peer) /* not an error: a kicked peer's packets may still arrive */
        return;
    peer->updates.now += updates;
    agent->traffic.counts_peers = true;
}

bool traffic_add_type(pt_agent *agent, size_t number, const record_type *type)
{
    type_counters *added = calloc(1, sizeof *added + type->count * sizeof(traffic_counter));
    if (added)
        added->type = type;
    agent->traffic.types[number] = added;
    return added != NULL;
}

static void remove_row(pt_agent *agent, traffic_counter *counter)
{
    if (!counter->row)
        return;
    agent->traffic.field_rows -= counter->row->shown.group == BY_FIELD;
    table_remove(&agent->tables[TABLE_TRAFFIC], counter->row);
    counter->row = NULL;
}

void traffic_remove_type(pt_agent *agent, size_t number)
{
    type_counters *removed = agent->traffic.types[number];
    for (size_t i = 0; i < removed->type->count; i++)
        remove_row(agent, &removed->fields[i]);
    remove_row(agent, &removed->overhead);
    remove_row(agent, &removed->whole);
    free(removed);
    agent->traffic.types[number] = NULL;
}

static double rate(uint64_t count, uint64_t ms, double steps)
{
    return round((double)count * 1000 * steps / (double)ms) / steps;
}

bool traffic_note_link(pt_agent *agent, peer_row *peer)
{
    traffic_counts *self = &agent->traffic;
    peer_updates *own = &peer->updates;
    self->links_renewed |= agent->now_ms - self->link_ms >= LINK_PAUSE_MS;
    self->link_ms = agent->now_ms;
    uint64_t length_ms = agent->now_ms - own->began_ms;
    if (!self->counts_peers || length_ms < LINK_PAUSE_MS)
        return false;
    double old = own->per_second;
    *own =
        (peer_updates){.before = own->now,
                       .began_ms = agent->now_ms,
                       .before_ms = length_ms,
                       .per_second = rate(own->now + own->before, length_ms + own->before_ms, 2)};
    return own->per_second != old;
}

static bool is_idle(const traffic_counter *counter)
{
    return !(counter->now.bytes[0] | counter->now.bytes[1] | counter->now.updates);
}

/* Without memory or room for its row, the traffic is left unattributed. */
static void add_row(pt_agent *agent, traffic_counter *counter, traffic_group group,
                    const char *name, const counted_row *parent)
{
    traffic_counts *self = &agent->traffic;
    if (counter->row || (group == BY_FIELD && self->field_rows == TRAFFIC_MAX_FIELD_ROWS))
        return;
    counter->row =
        table_add(&agent->tables[TABLE_TRAFFIC], self->last_row + 1, sizeof(counted_row));
    if (!counter->row)
        return;
    self->last_row++;
    self->field_rows += group == BY_FIELD;
    traffic_row *shown = &counter->row->shown;
    shown->group = group;
    shown->parent = parent ? row_id(parent) : 0;
    counter->row->active_ms = agent->now_ms;
    snprintf(shown->name, sizeof shown->name, "%s%s%s", parent ? parent->shown.name : "",
             parent ? "." : "", name);
}

static void end_period(pt_agent *agent, traffic_counter *counter, uint64_t window_ms)
{
    counted_row *kept = counter->row;
    const traffic_count now = counter->now;
    if (kept && !is_idle(counter))
        kept->active_ms = agent->now_ms;
    counter->now = (traffic_count){0};
    if (!kept)
        return;
    const traffic_rates old = kept->shown.rates;
    const traffic_rates fresh = {
        .in_bytes = rate(now.bytes[PT_INCOMING] + kept->before.bytes[PT_INCOMING], window_ms, 1),
        .out_bytes = rate(now.bytes[PT_OUTGOING] + kept->before.bytes[PT_OUTGOING], window_ms, 1),
        .updates = rate(now.updates + kept->before.updates, window_ms, 2)};
    kept->before = now;
    kept->shown.rates = fresh;
    if (old.in_bytes != fresh.in_bytes || old.out_bytes != fresh.out_bytes ||
        old.updates != fresh.updates)
        table_touch(&agent->tables[TABLE_TRAFFIC], kept);
    if (agent->now_ms - kept->active_ms >= IDLE_MS)
        remove_row(agent, counter);
}

/* A game may count fields and not their type, which has at least their bytes. */
static void find_overhead(type_counters *of)
{
    for (pt_flow way = PT_INCOMING; way <= PT_OUTGOING; way++) {
        uint64_t in_fields = 0;
        for (size_t i = 0; i < of->type->count; i++)
            in_fields += of->fields[i].now.bytes[way];
        of->whole.now.bytes[way] = MAX(of->whole.now.bytes[way], in_fields);
        of->overhead.now.bytes[way] = of->whole.now.bytes[way] - in_fields;
    }
    of->overhead.now.updates = is_idle(&of->overhead) ? 0 : of->whole.now.updates;
}

static void end_type_period(pt_agent *agent, type_counters *of, uint64_t window_ms)
{
    find_overhead(of);
    if (!is_idle(&of->whole))
        add_row(agent, &of->whole, BY_TYPE, of->type->name, NULL);
    for (size_t i = 0; i <= of->type->count; i++) {
        bool is_field = i < of->type->count;
        traffic_counter *part = is_field ? &of->fields[i] : &of->overhead;
        if (!is_idle(part) && of->whole.row) {
            add_row(agent, part, is_field ? BY_FIELD : TYPE_OVERHEAD,
                    is_field ? of->type->fields[i].name : "(not in a field)", of->whole.row);
            of->whole.row->active_ms = agent->now_ms; /* so that it outlasts its parts */
        }
        end_period(agent, part, window_ms);
    }
    end_period(agent, &of->whole, window_ms);
}

void traffic_update(pt_agent *agent)
{
    traffic_counts *self = &agent->traffic;
    if (!self->started) { /* the game's clock was not known before */
        self->started = true;
        self->began_ms = agent->now_ms;
        for (peer_row *peer = first_row(agent, TABLE_PEERS); peer; peer = id_map_next(peer))
            peer->updates.began_ms = agent->now_ms;
    }
    uint64_t length_ms = agent->now_ms - self->began_ms;
    uint64_t since_link_ms = agent->now_ms - self->link_ms;
    bool awaits_links = since_link_ms >= LINK_PAUSE_MS && since_link_ms < LINK_OVERDUE_MS;
    if (length_ms == 0 || (!self->links_renewed && (awaits_links || length_ms < PERIOD_MS)))
        return;
    uint64_t window_ms = length_ms + self->before_ms;
    for (size_t i = 0; i < self->kind_count; i++) {
        if (!is_idle(&self->kinds[i]))
            add_row(agent, &self->kinds[i], BY_KIND, self->kind_names[i], NULL);
        end_period(agent, &self->kinds[i], window_ms);
    }
    for (size_t i = 0; i < PT_MAX_TYPES; i++)
        if (self->types[i])
            end_type_period(agent, self->types[i], window_ms);
    self->began_ms = agent->now_ms;
    self->before_ms = length_ms;
    self->links_renewed = false;
}

void traffic_write(pt_writer *out, const void *member, pt_role role)
{
    (void)role;
    traffic_row_write(out, row_id(member), &((const counted_row *)member)->shown);
}

static void release_row(void *member)
{
    (void)member;
}

void traffic_release(pt_agent *agent)
{
    table_destroy(&agent->tables[TABLE_TRAFFIC], release_row);
    for (size_t i = 0; i < PT_MAX_TYPES; i++)
        free(agent->traffic.types[i]);
    for (size_t i = 0; i < agent->traffic.kind_count; i++)
        free(agent->traffic.kind_names[i]);
}
