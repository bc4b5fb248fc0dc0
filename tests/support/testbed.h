/* A session and its players on an in-memory network, with a clock that the test advances. */
#ifndef TESTS_SUPPORT_TESTBED_H
#define TESTS_SUPPORT_TESTBED_H

#include "base/buffer.h"
#include "peertop/player.h"
#include "support/memory_net.h"
#include "support/unit.h"

enum { TESTBED_TICK_MS = 16, TESTBED_PLAYERS = 16 };

/* The schema of testbed_open(): a Thing is permanent, a Prop is removed with its room, and a change
 * of the level setting waits for the next room. */
enum { THING, PROP };
/* testbed_open_heroes() adds a Hero for each player, and a Secret that only its owner sees. */
enum { HERO = PROP + 1, SECRET };
enum { COUNT_FIELD, FIXED_FIELD, NOTE_FIELD };
enum { LEVEL, SWITCH };

typedef struct test_player {
    pt_player *player;
    link_conn *conn; /* for sending raw messages, and for link_simulate() */
    pt_id id;
    pt_reason reason; /* 0 until it is closed */
    char text[PT_MAX_TEXT + 1];
    int settings_heard, resyncs;
    bool buggy; /* it corrupts every record that changes */
} test_player;

typedef struct testbed {
    memory_net *net;
    pt_schema *schema;
    pt_session *session;
    uint64_t now_ms;
    test_player players[TESTBED_PLAYERS];
    buffer events; /* "kind: text" lines */
    int results[PT_RESYNC_ROOM_CHANGED + 1];
    struct {
        int count;
        size_t differences;
        unsigned partial;
        pt_value here, there; /* of the first difference, if they are not text */
    } desync;                 /* the latest */
} testbed;

testbed *testbed_open(uint64_t seed, uint32_t max_peers);
/* Overrides the config's `event`, `resynced` and `desync` handlers. */
testbed *testbed_open_heroes(uint64_t seed, pt_session_config config);
pt_schema *testbed_hero_schema(void);
/* Uses another game's schema, of which it takes ownership, and that game's handlers. */
testbed *testbed_open_game(uint64_t seed, pt_schema *schema, pt_session_config config);
void testbed_close(testbed *self);

/* Starts connecting. The config may omit the schema and the session's key. */
test_player *testbed_connect(testbed *self, pt_player_config config);
/* Connects, and runs until the player is refused, or is admitted and has its records. */
test_player *testbed_join_with(testbed *self, pt_player_config config);
test_player *testbed_join(testbed *self, const char *name);
pt_player_config testbed_player_config(const char *name);
void testbed_destroy_player(test_player *who);
void testbed_run(testbed *self, uint64_t duration_ms);

/* True if the player's copy of the record equals the session's, in version and every field. */
bool testbed_matches(const testbed *self, const test_player *who, pt_id record);
size_t testbed_records_held(const test_player *who);

#define assert_closed(who, why, part)                                                              \
    do {                                                                                           \
        const test_player *closed_ = (who);                                                        \
        assert_string_equal(closed_->reason ? pt_reason_name(closed_->reason) : "open",            \
                            pt_reason_name(why));                                                  \
        assert_contains(closed_->text, part);                                                      \
    } while (0)

#endif
