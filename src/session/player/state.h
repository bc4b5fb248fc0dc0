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
typedef struct player_record {
    id_entry entry;
    pt_record view;
    const record_type *type;
    uint64_t serial;
    bool stale;                   /* a snapshot has begun, and not yet brought it */
    struct pending_write *writes; /* NULL when the session has them all */
    pt_value values[];
} player_record;

struct pt_player {
    const pt_schema *schema;
    transport *via;
    link_conn *conn; /* NULL once it is closed */
    char *address;
    struct join_state *join; /* NULL once it is admitted */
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
    bool in_full_copy;
    pt_id next_to_report;

    struct pending_write *to_write, *in_flight;
    uint64_t write_sequence;
    outbox *latest; /* during an update: its acknowledgements and writes share a packet */
};

/* player.c */
void player_connection_fail(pt_player *player, pt_reason reason, const char *text);
/* Sends a reliable outbox, and closes the player if that fails. */
bool player_connection_send(pt_player *player, outbox *box);

/* player_join.c */
bool player_join_prepare(pt_player *player, const pt_player_config *config, pt_error *error);
void player_join_release(pt_player *player);
/* True while a thread is writing its pin file. */
bool player_join_is_pinning(const pt_player *player);
void player_join_start(pt_player *player);
/* Once a tick, between the greeting and the welcome. */
void player_join_update(pt_player *player);
/* For any message before the welcome. */
void player_join_receive(pt_player *player, message *in);

/* player_copy.c: each sets `in->failed` if the message makes no sense. */
void player_copy_on_setting(pt_player *player, message *in);
void player_copy_on_room(pt_player *player, message *in);
void player_copy_on_record(pt_player *player, message *in);
void player_copy_on_gone(pt_player *player, message *in);
/* Reads or skips `changes`, which may be NULL. False if they make no sense. */
bool player_copy_on_update(pt_player *player, record_head head, pt_reader *changes);
void player_copy_remove(pt_player *player, player_record *record);
void player_copy_release(pt_player *player);

/* player_sync.c */
void player_sync_report(pt_player *player);
void player_sync_on_recheck(pt_player *player, message *in);
void player_sync_on_fetch(pt_player *player, message *in);
void player_sync_begin_full_copy(pt_player *player);
void player_sync_end_full_copy(pt_player *player, message *in);

/* player_requests.c */
void player_send_writes(pt_player *player, outbox *box);
void player_send_on_written(pt_player *player, message *in);
void player_send_discard_writes(player_record *record);

#endif
