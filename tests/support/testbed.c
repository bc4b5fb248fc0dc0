#include "support/testbed.h"

#include <stdio.h>

#include "app/xalloc.h"
#include "os/clock.h"
#include "session/player/join.h"
#include "session/player/player.h"
#include "session/schema/schema.h"
#include "session/server/join/logins.h"
#include "session/server/session.h"
#include "wire/value.h"

static const pt_field fields[] = {
    {"count", PT_INT, NULL}, {"fixed", PT_INT, NULL}, {"note", PT_TEXT, NULL}};

static pt_schema *plain_schema(void)
{
    pt_schema *schema = xcheck(pt_schema_create());
    pt_schema_add_type(schema, &(pt_schema_type){"Thing", fields, COUNT(fields), false}, NULL);
    pt_schema_add_type(schema, &(pt_schema_type){"Prop", fields, COUNT(fields), true}, NULL);
    pt_schema_setting level = {{"level", PT_ENUM, "low,high"}, pt_enum(0), NULL, true};
    pt_schema_setting lever = {{"switch", PT_BOOL, NULL}, pt_bool(false), NULL, false};
    pt_schema_add_setting(schema, &level, NULL);
    pt_schema_add_setting(schema, &lever, NULL);
    return schema;
}

pt_schema *testbed_hero_schema(void)
{
    pt_schema *schema = plain_schema();
    pt_schema_type hero = {"Hero", fields, COUNT(fields), .player = true};
    pt_schema_type secret = {"Secret", fields, COUNT(fields), .audience = PT_SEEN_BY_OWNER};
    pt_schema_add_type(schema, &hero, NULL);
    pt_schema_add_type(schema, &secret, NULL);
    return schema;
}

static void on_desync(void *user, const pt_desync *desync)
{
    testbed *self = user;
    self->desync.count++;
    self->desync.differences = desync->count;
    self->desync.partial = desync->partial;
    if (desync->count) {
        self->desync.here = desync->differences[0].here;
        self->desync.there = desync->differences[0].there;
    }
}

static void on_event(void *user, const char *kind, pt_id peer, const char *text)
{
    (void)peer;
    buffer_printf(&((testbed *)user)->events, "%s: %s\n", kind, text);
}

static void on_result(void *user, pt_id peer, pt_resync_result result)
{
    (void)peer;
    ((testbed *)user)->results[result]++;
}

testbed *testbed_open_game(uint64_t seed, pt_schema *schema, pt_session_config config)
{
    testbed *self = xcalloc(1, sizeof *self);
    self->net = memory_net_create(seed);
    config.schema = self->schema = schema;
    if (!config.user) {
        config.handlers.event = on_event;
        config.handlers.resynced = on_result;
        config.handlers.desync = on_desync;
        config.user = self;
    }
    self->session = session_with_transport(memory_listen(self->net), &config, NULL);
    require(self->session);
    return self;
}

testbed *testbed_open(uint64_t seed, uint32_t max_peers)
{
    pt_session_config config = pt_session_defaults();
    config.max_peers = max_peers;
    return testbed_open_game(seed, plain_schema(), config);
}

testbed *testbed_open_heroes(uint64_t seed, pt_session_config config)
{
    return testbed_open_game(seed, testbed_hero_schema(), config);
}

void testbed_destroy_player(test_player *who)
{
    pt_player_destroy(who->player);
    *who = (test_player){0};
}

void testbed_close(testbed *self)
{
    for (size_t i = 0; i < TESTBED_PLAYERS; i++)
        testbed_destroy_player(&self->players[i]);
    pt_session_destroy(self->session);
    memory_net_destroy(self->net);
    pt_schema_destroy(self->schema);
    buffer_free(&self->events);
    free(self);
}

static void on_admitted(void *user, pt_id peer, int32_t slot)
{
    (void)slot;
    ((test_player *)user)->id = peer;
}

static void on_setting(void *user, int setting, pt_value value)
{
    (void)setting;
    (void)value;
    ((test_player *)user)->settings_heard++;
}

static void on_changed(void *user, const pt_record *record)
{
    test_player *who = user;
    if (who->buggy)
        pt_player_corrupt(who->player, record->id, FIXED_FIELD, pt_int(-1));
}

static void on_resynced(void *user)
{
    ((test_player *)user)->resyncs++;
}

static void on_closed(void *user, pt_reason reason, const char *text)
{
    test_player *who = user;
    assert_int_equal(who->reason, 0);
    who->reason = reason;
    snprintf(who->text, sizeof who->text, "%s", text);
}

pt_player_config testbed_player_config(const char *name)
{
    pt_player_config config = pt_player_defaults();
    config.name = name;
    return config;
}

test_player *testbed_connect(testbed *self, pt_player_config config)
{
    test_player *who = self->players;
    while (who->player) {
        who++;
        require(who < self->players + TESTBED_PLAYERS);
    }
    config.schema = config.schema ? config.schema : self->schema;
    if (!config.session_key && !config.pin_file)
        config.session_key = pt_session_key(self->session);
    config.handlers = (pt_player_handlers){.admitted = on_admitted,
                                           .setting = on_setting,
                                           .changed = on_changed,
                                           .resynced = on_resynced,
                                           .closed = on_closed};
    config.user = who;
    who->conn = memory_dial(self->net);
    who->player = player_with_transport(who->conn, &config, NULL);
    require(who->player);
    return who;
}

test_player *testbed_join_with(testbed *self, pt_player_config config)
{
    test_player *who = testbed_connect(self, config);
    while (pt_player_state(who->player) == PT_PLAYER_CONNECTING)
        testbed_run(self, TESTBED_TICK_MS);
    testbed_run(self, 2 * TESTBED_TICK_MS);
    return who;
}

test_player *testbed_join(testbed *self, const char *name)
{
    return testbed_join_with(self, testbed_player_config(name));
}

void testbed_run(testbed *self, uint64_t duration_ms)
{
    for (uint64_t end_ms = self->now_ms + duration_ms; self->now_ms < end_ms;) {
        self->now_ms += TESTBED_TICK_MS;
        pt_session_update(self->session, self->now_ms);
        while (logins_working(self->session)) /* simulated time is paused meanwhile */
            os_sleep_ms(1);
        for (size_t i = 0; i < TESTBED_PLAYERS; i++) {
            if (self->players[i].player)
                pt_player_update(self->players[i].player, self->now_ms);
            while (self->players[i].player && player_join_is_pinning(self->players[i].player))
                os_sleep_ms(1);
        }
    }
}

bool testbed_matches(const testbed *self, const test_player *who, pt_id record)
{
    const pt_record *truth = pt_session_record(self->session, record);
    const pt_record *copy = pt_player_record(who->player, record);
    if (!truth || !copy || truth->version != copy->version || truth->owner != copy->owner)
        return false;
    for (size_t i = 0; i < schema_type(self->schema, truth->type)->count; i++)
        if (!value_equal(&truth->values[i], &copy->values[i]))
            return false;
    return true;
}

size_t testbed_records_held(const test_player *who)
{
    size_t count = 0;
    const pt_record *record = pt_player_next_record(who->player, 0);
    for (; record; record = pt_player_next_record(who->player, record->id))
        count++;
    return count;
}
