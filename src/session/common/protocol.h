/* The numbers of the protocol between a session and its players. None is ever reused.
 *
 * A join is a Noise XX handshake: HELLO, KEY and JOIN each hold one of its messages. The payload of
 * JOIN is the whole HELLO, and SEALED holds the WELCOME. All that follows is in clear. A player
 * sends each step reliably, then repeats it as latest state until it is answered. A local player
 * sends the whole HELLO at once, and gets a bare WELCOME.
 *
 * A record is first sent whole and reliably, under a serial that is new for that player. Updates
 * name the serial, so one that overtakes a creation or a resync is dropped, and sent again. An
 * update holds every field that changed after the last version that the player acknowledged. */
#ifndef SESSION_COMMON_PROTOCOL_H
#define SESSION_COMMON_PROTOCOL_H

#include "wire/message.h"

enum {
    PLAY_VERSION = 2,
    PLAY_MAX_BACKLOG = 32768, /* unacknowledged reliable bytes, past which a sender holds back */
    PLAY_LATEST_PER_UPDATE = 16384, /* bytes of latest state, for one connection */
    PLAY_HEARTBEATS = 10, /* in one timeout, so that a lossy link does not lose them all */
    PLAY_MAX_LABEL = 128,
    PLAY_MAX_ID = 127,  /* of a mod, map or gamemode */
    PLAY_KNOCK_MS = 200 /* between signs of life, until a player is admitted */
};

typedef enum play_message {
    /* From either side. */
    PLAY_ALIVE = 1, /* latest state */
    /* From the session. */
    PLAY_WELCOME = 2,
    PLAY_CLOSE,
    PLAY_SETTING,
    PLAY_ROOM,
    PLAY_RECORD,
    PLAY_GONE,
    PLAY_UPDATE,  /* latest state */
    PLAY_WRITTEN, /* latest state */
    PLAY_RECHECK,
    PLAY_SNAPSHOT_BEGIN,
    PLAY_SNAPSHOT_END,
    PLAY_RESYNCED,
    PLAY_FETCH,
    PLAY_KEY,
    PLAY_SEALED,
    /* From a player. */
    PLAY_ACK = 20, /* latest state */
    PLAY_WRITE,    /* latest state */
    /* 30 to 49 are for requests and streams: see exchange_protocol.h. */
    PLAY_HELLO = 64,
    PLAY_CREATE,
    PLAY_REMOVE,
    PLAY_NEXT_ROOM,
    PLAY_ACTION,
    PLAY_REPORT,
    PLAY_SNAPSHOT_HASH,
    PLAY_FETCHED, /* with no values if the player has no such record */
    PLAY_JOIN
} play_message;

enum {
    JOIN_VERSION,
    JOIN_NAME,
    JOIN_SLOT,
    JOIN_BUILD,
    JOIN_CONTENT,
    JOIN_MOD,
    JOIN_SCHEMA,
    JOIN_MODS,
    JOIN_HOST_TOKEN,
    JOIN_RESUME_TOKEN,
    JOIN_TICKET,
    JOIN_SECRET,
    JOIN_NOISE /* of the four messages that hold a Noise message */
};
enum { ADMIT_PEER, ADMIT_SLOT, ADMIT_TIMEOUT, ADMIT_RESUME_TOKEN, ADMIT_MAP, ADMIT_GAMEMODE };
enum { BYE_REASON, BYE_TEXT };
enum { RULE_NUMBER, RULE_VALUE }; /* of SETTING */
enum { ROOM_NUMBER };
enum { ACT_KIND, ACT_TARGET, ACT_VALUE, ACT_ROOM };
enum { SNAPSHOT_NUMBER, SNAPSHOT_HASH };
/* Of every message about one record. */
enum {
    ITEM_ID,
    ITEM_SERIAL,
    ITEM_VERSION,
    ITEM_TYPE,
    ITEM_OWNER,
    ITEM_VALUES,  /* [value...] */
    ITEM_CHANGES, /* [field, value...]; in a WRITE, [field, sequence, value...] */
    ITEM_SEQUENCE,
    ITEM_ROOM,
    ITEM_HASH
};

#endif
