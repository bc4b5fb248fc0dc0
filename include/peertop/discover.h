/* Finding sessions on the local network, over IPv4: a session may advertise itself, and anyone may
 * search. Nothing here waits. It is part of libpeertop-session. */
#ifndef PEERTOP_DISCOVER_H
#define PEERTOP_DISCOVER_H

#include "session.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    PT_DISCOVERY_PORT = 7784,
    PT_MAX_FOUND = 256,         /* sessions that one search holds */
    PT_MAX_FOUND_PER_HOST = 64, /* of those, from one address */
    PT_FOUND_TEXT_SIZE = 129,
    PT_FOUND_ADDRESS_SIZE = 22
};

/* ---- Being found ---- */

typedef struct pt_advert {
    const char *name; /* 1 to PT_MAX_NAME bytes */
    uint16_t port;    /* shared by the sessions of a machine; 0 is PT_DISCOVERY_PORT */
} pt_advert;

/* The session answers searches from now on, while it is updated, in place of any earlier advert.
 * NULL ends that. After a failure the earlier advert stands. Consoles see the fact `lan_id`. */
PT_API bool pt_session_advertise(pt_session *session, const pt_advert *advert, pt_error *error);

/* ---- Searching ---- */

typedef struct pt_search pt_search;

/* What a session says of itself. None of it is proved. Its text is valid UTF-8, but may hold
 * control characters. */
typedef struct pt_found {
    uint32_t id;                      /* random, and new each time that it starts to advertise */
    char host[PT_FOUND_ADDRESS_SIZE]; /* the IP address that answered */
    char name[PT_MAX_NAME + 1];
    uint32_t players, max_players;
    bool login;
    char build[PT_FOUND_TEXT_SIZE], content[PT_FOUND_TEXT_SIZE], mod[PT_FOUND_TEXT_SIZE];
    char map[PT_FOUND_TEXT_SIZE], gamemode[PT_FOUND_TEXT_SIZE];
    /* IP:PORT for a player to dial, or "". At least one is there. */
    char udp[PT_FOUND_ADDRESS_SIZE], tcp[PT_FOUND_ADDRESS_SIZE], ws[PT_FOUND_ADDRESS_SIZE];
} pt_found;

/* `address` is where the question goes, as IP or IP:PORT: a broadcast address, or one machine's.
 * NULL is 255.255.255.255. Names are refused, as looking one up could wait. */
PT_API pt_search *pt_player_search(const char *address, pt_error *error);
PT_API void pt_player_search_close(pt_search *search);
/* Asks once a second, takes the answers, and forgets a session that has been silent for 5 s.
 * `now_ms` is any monotonic clock. False if the latest question could not be sent; it tries again
 * a second later. */
PT_API bool pt_player_search_update(pt_search *search, uint64_t now_ms, pt_error *error);
/* What to sleep on between updates. */
PT_API pt_socket pt_player_search_socket(const pt_search *search);
/* In the order of finding; NULL past the last. It is valid until the next update. */
PT_API const pt_found *pt_player_search_result(const pt_search *search, size_t position);
/* True if a session was left out for lack of room in the last 5 s. */
PT_API bool pt_player_search_overflowed(const pt_search *search);

#ifdef __cplusplus
}
#endif
#endif
