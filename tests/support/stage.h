/* A session and its players on a network in memory, with a clock that the test moves. */
#ifndef TESTS_SUPPORT_STAGE_H
#define TESTS_SUPPORT_STAGE_H

#include "base/buffer.h"
#include "peertop/player.h"
#include "support/memory_net.h"
#include "support/unit.h"

enum { STAGE_TICK_MS = 16, STAGE_ACTORS = 16 };

/* The schema of stage_open(): a Thing lasts, a Prop goes with its room, and the level waits for
 * the next room. */
enum { THING, PROP };
/* stage_open_heroes() adds a Hero for each player, and a Secret that only its owner sees. */
enum { HERO = PROP + 1, SECRET };
enum { COUNT_FIELD, FIXED_FIELD, NOTE_FIELD };
enum { LEVEL, SWITCH };

typedef struct actor {
    pt_player *player;
    link_conn *conn; /* for speaking out of turn, and for link_impair() */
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
/* Of the config's handlers, `event`, `resynced` and `desync` are the stage's own. */
stage *stage_open_heroes(uint64_t seed, pt_session_config config);
pt_schema *stage_hero_schema(void);
/* With another game's schema, which it takes, and that game's handlers. */
stage *stage_open_game(uint64_t seed, pt_schema *schema, pt_session_config config);
void stage_close(stage *self);

/* Starts to connect. The schema and the session's key may be left out. */
actor *stage_dial(stage *self, pt_player_config config);
/* Connects, and runs until the player is admitted or refused and has the world. */
actor *stage_enter(stage *self, pt_player_config config);
actor *stage_join(stage *self, const char *name);
pt_player_config stage_player(const char *name);
void stage_dismiss(actor *who);
void stage_run(stage *self, uint64_t duration_ms);

/* True if the player's copy of the record is the session's, in version and in every field. */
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
