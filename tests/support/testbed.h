/* A session and its players on an in-memory network, with a clock that the test advances. */
#ifndef TESTS_SUPPORT_STAGE_H
#define TESTS_SUPPORT_STAGE_H

#include "base/buffer.h"
#include "peertop/player.h"
#include "support/memory_net.h"
#include "support/unit.h"

enum { STAGE_TICK_MS = 16, STAGE_ACTORS = 16 };

/* The schema of stage_open(): a Thing is permanent, a Prop is removed with its room, and a change
 * of the level setting waits for the next room. */
enum { THING, PROP };
/* stage_open_heroes() adds a Hero for each player, and a Secret that only its owner sees. */
enum { HERO = PROP + 1, SECRET };
enum { COUNT_FIELD, FIXED_FIELD, NOTE_FIELD };
enum { LEVEL, SWITCH };

typedef struct actor {
    pt_player *player;
    link_conn *conn; /* for sending raw messages, and for link_impair() */
    pt_id id;
    pt_reason reason; /* 0 until it is closed */
    char text[PT_MAX_TEXT + 1];
    int settings_heard, resyncs;
    bool buggy; /* it corrupts every record that changes */
} actor;

typedef struct stage {
    memory_net *net;
    pt_schema *schema;
    pt_session *session;
    uint64_t now_ms;
    actor actors[STAGE_ACTORS];
    buffer events; /* "kind: text" lines */
    int results[PT_RESYNC_ROOM_CHANGED + 1];
    struct {
        int count;
        size_t differences;
        unsigned partial;
        pt_value here, there; /* of the first difference, if they are not text */
    } desync;                 /* the latest */
} stage;

stage *stage_open(uint64_t seed, uint32_t max_peers);
/* Overrides the config's `event`, `resynced` and `desync` handlers. */
stage *stage_open_heroes(uint64_t seed, pt_session_config config);
pt_schema *stage_hero_schema(void);
/* Uses another game's schema, of which it takes ownership, and that game's handlers. */
stage *stage_open_game(uint64_t seed, pt_schema *schema, pt_session_config config);
void stage_close(stage *self);

/* Starts connecting. The config may omit the schema and the session's key. */
actor *stage_dial(stage *self, pt_player_config config);
/* Connects, and runs until the player is refused, or is admitted and has its records. */
actor *stage_enter(stage *self, pt_player_config config);
actor *stage_join(stage *self, const char *name);
pt_player_config stage_player(const char *name);
void stage_dismiss(actor *who);
void stage_run(stage *self, uint64_t duration_ms);

/* True if the player's copy of the record equals the session's, in version and every field. */
bool stage_matches(const stage *self, const actor *who, pt_id record);
size_t stage_records_held(const actor *who);

#define assert_closed(who, why, part)                                                              \
    do {                                                                                           \
        const actor *closed_ = (who);                                                              \
        assert_string_equal(closed_->reason ? pt_reason_name(closed_->reason) : "open",            \
                            pt_reason_name(why));                                                  \
        assert_contains(closed_->text, part);                                                      \
    } while (0)

#endif
