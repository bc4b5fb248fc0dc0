/* The state of a player, and what its files ask of one another. */
#ifndef SESSION_PLAYER_STATE_H
#define SESSION_PLAYER_STATE_H

#include "base/idmap.h"
#include "peertop/player.h"
#include "session/common/fields.h"
#include "session/common/labels_reasons.h"
#include "session/common/mods.h"
#include "session/common/outbox.h"
#include "session/common/record_messages.h"
#include "session/schema/schema.h"

/* The player's copy of one record. */
typedef struct held_record {
    id_entry entry;
    pt_record view;
    const record_type *type;
    uint64_t serial;
    bool stale;                   /* a snapshot has begun, and not yet brought it */
    struct pending_write *writes; /* NULL when the session has them all */
    pt_value values[];
} held_record;

struct pt_player {
    const pt_schema *schema;
    transport *via;
    link_conn *conn; /* NULL once it is closed */
    char *address;
    struct joining *joining; /* NULL once it is admitted */
    char session_key[PT_SESSION_KEY_SIZE];
    pt_player_handlers handlers;
    void *user;

    pt_id id;
    int32_t slot;
    bool started, reached;
    bool local;       /* the session is in this process, and is as alive as the player is */
    pt_reason reason; /* why it closed */
    char resume_token[PT_TOKEN_SIZE];
    char map[PLAY_MAX_ID + 1], gamemode[PLAY_MAX_ID + 1];
    uint64_t timeout_ms; /* for the silence that the present stage allows */
    uint64_t now_ms, heard_ms, heartbeat_ms, report_ms;

    struct player_exchange *exchange; /* NULL until the game uses requests, streams or pacing */
    uint64_t room;
    pt_value *settings;
    id_map records;
    pt_id own_record;
    bool in_snapshot;
    pt_id next_to_report;

    struct pending_write *to_write, *in_flight;
    uint64_t write_sequence;
    outbox *latest; /* during an update: its acknowledgements and writes share a packet */
};

/* player.c */
void player_fail(pt_player *player, pt_reason reason, const char *text);
/* Sends a reliable outbox, and closes the player if that fails. */
bool player_send(pt_player *player, outbox *box);

/* player_join.c */
bool player_prepare_join(pt_player *player, const pt_player_config *config, pt_error *error);
void player_release_join(pt_player *player);
/* True while a thread is writing its pin file. */
bool player_is_pinning(const pt_player *player);
void player_greet(pt_player *player);
/* Once a tick, between the greeting and the welcome. */
void player_knock(pt_player *player);
/* For any message before the welcome. */
void player_take_greeting(pt_player *player, message *in);

/* player_copy.c: each sets `in->failed` if the message makes no sense. */
void player_take_setting(pt_player *player, message *in);
void player_take_room(pt_player *player, message *in);
void player_take_record(pt_player *player, message *in);
void player_take_removal(pt_player *player, message *in);
/* Reads or skips `changes`, which may be NULL. False if they make no sense. */
bool player_take_update(pt_player *player, item_head head, pt_reader *changes);
void player_remove_copy(pt_player *player, held_record *record);
void player_release_copy(pt_player *player);

/* player_sync.c */
void player_report(pt_player *player);
void player_recheck(pt_player *player, message *in);
void player_take_fetch(pt_player *player, message *in);
void player_begin_snapshot(pt_player *player);
void player_end_snapshot(pt_player *player, message *in);

/* player_requests.c */
void player_send_writes(pt_player *player, outbox *box);
void player_take_written(pt_player *player, message *in);
void player_forget_writes(held_record *record);

#endif
