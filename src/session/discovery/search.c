/* A search of the LAN: it asks again and again, and keeps the sessions that still answer. */
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "os/error.h"
#include "session/discovery/lan.h"

enum { ASK_EVERY_MS = 1000, FORGET_AFTER_MS = 5000 };

typedef struct sighting {
    pt_found found;
    uint64_t heard_ms;
} sighting;

struct pt_search {
    ENetSocket socket;
    ENetAddress asked;
    lan_nonce nonce;
    uint64_t now_ms, ask_ms, overflowed_until_ms;
    pt_error trouble; /* empty if the latest question was sent */
    size_t count;
    sighting sightings[PT_MAX_FOUND];
};

static bool open_search(pt_search *self, const char *address, pt_error *error)
{
    if (sodium_init() < 0)
        return fail(error, "libsodium could not start");
    if (!lan_address_parse(address ? address : "255.255.255.255", &self->asked, error))
        return false;
    ENetAddress own = {.host = ENET_HOST_ANY};
    if (address_is_loopback(&self->asked))
        own = address_from_here(own);
    randombytes_buf(self->nonce.bytes, sizeof self->nonce.bytes);
    self->socket = lan_socket_open(&own, ENET_SOCKOPT_BROADCAST, error);
    return self->socket != ENET_SOCKET_NULL;
}

pt_search *pt_player_search(const char *address, pt_error *error)
{
    pt_search *self = calloc(1, sizeof *self);
    if (self ? open_search(self, address, error) : fail_memory(error))
        return self;
    free(self);
    return NULL;
}

void pt_player_search_close(pt_search *search)
{
    if (search)
        lan_socket_close(search->socket);
    free(search);
}

/* NULL if there is no room. One machine can neither fill the list nor change another's entry. */
static sighting *place_for(pt_search *self, const pt_found *found)
{
    size_t neighbours = 0;
    for (sighting *known = self->sightings; known < self->sightings + self->count; known++) {
        if (strcmp(known->found.host, found->host) != 0)
            continue;
        if (known->found.id == found->id)
            return known;
        neighbours++;
    }
    bool room = self->count < PT_MAX_FOUND && neighbours < PT_MAX_FOUND_PER_HOST;
    return room ? &self->sightings[self->count++] : NULL;
}

static void take_answer(void *user, const ENetAddress *from, const uint8_t *data, size_t size)
{
    pt_search *self = user;
    pt_found found;
    if (!lan_answer_read(data, size, &self->nonce, from, &found))
        return;
    sighting *place = place_for(self, &found);
    if (place)
        *place = (sighting){found, self->now_ms};
    else
        self->overflowed_until_ms = self->now_ms + FORGET_AFTER_MS;
}

static void forget_silent(pt_search *self)
{
    size_t kept = 0;
    for (size_t i = 0; i < self->count; i++) {
        if (self->now_ms - self->sightings[i].heard_ms >= FORGET_AFTER_MS)
            continue;
        if (kept != i)
            self->sightings[kept] = self->sightings[i];
        kept++;
    }
    self->count = kept;
}

static void ask(pt_search *self)
{
    uint8_t question[LAN_QUESTION_SIZE];
    char text[ADDRESS_SIZE];
    address_format(&self->asked, text);
    lan_question_write(&self->nonce, question);
    self->ask_ms = self->now_ms + ASK_EVERY_MS;
    self->trouble.text[0] = '\0';
    if (!lan_socket_send(self->socket, &self->asked, question, sizeof question))
        error_set(&self->trouble, "cannot send to %s: %s", text, os_last_error());
}

bool pt_player_search_update(pt_search *search, uint64_t now_ms, pt_error *error)
{
    if (!check_not_null(search, error))
        return false;
    search->now_ms = now_ms;
    lan_socket_drain(search->socket, take_answer, search);
    forget_silent(search);
    if (now_ms >= search->ask_ms)
        ask(search);
    return !search->trouble.text[0] || fail(error, "%s", search->trouble.text);
}

pt_socket pt_player_search_socket(const pt_search *search)
{
    return search ? search->socket : -1;
}

const pt_found *pt_player_search_result(const pt_search *search, size_t position)
{
    if (!search)
        return NULL;
    return position < search->count ? &search->sightings[position].found : NULL;
}

bool pt_player_search_overflowed(const pt_search *search)
{
    return search && search->now_ms < search->overflowed_until_ms;
}
