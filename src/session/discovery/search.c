/* Searches the LAN by repeating a question, and lists the sessions that still answer. */
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "os/error.h"
#include "os/socket.h"
#include "session/discovery/lan.h"
#include "session/discovery/lan_socket.h"

enum { ASK_EVERY_MS = 1000, FORGET_AFTER_MS = 5000 };

typedef struct search_entry {
    pt_found found;
    uint64_t heard_ms;
} search_entry;

struct pt_search {
    pt_socket socket;
    ENetAddress target;
    lan_nonce nonce;
    uint64_t now_ms, ask_ms, overflowed_until_ms;
    pt_error send_error; /* empty if the latest question was sent */
    size_t count;
    search_entry entries[PT_MAX_FOUND];
};

static bool open_search(pt_search *self, const char *address, pt_error *error)
{
    if (sodium_init() < 0)
        return fail(error, "libsodium could not start");
    if (!lan_address_parse(address ? address : "255.255.255.255", &self->target, error))
        return false;
    ENetAddress own = {.host = ENET_HOST_ANY};
    if (address_is_loopback(&self->target))
        own = address_from_here(own);
    randombytes_buf(self->nonce.bytes, sizeof self->nonce.bytes);
    self->socket = lan_socket_open(&own, UDP_BROADCAST, error);
    return self->socket >= 0;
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
        socket_close(search->socket);
    free(search);
}

/* NULL if there is no room. One machine can neither fill the list nor change another's entry. */
static search_entry *entry_for(pt_search *self, const pt_found *found)
{
    size_t from_same_host = 0;
    for (search_entry *known = self->entries; known < self->entries + self->count; known++) {
        if (strcmp(known->found.host, found->host) != 0)
            continue;
        if (known->found.id == found->id)
            return known;
        from_same_host++;
    }
    bool room = self->count < PT_MAX_FOUND && from_same_host < PT_MAX_FOUND_PER_HOST;
    return room ? &self->entries[self->count++] : NULL;
}

static void on_datagram(void *user, const ENetAddress *from, const uint8_t *data, size_t size)
{
    pt_search *self = user;
    pt_found found;
    if (!lan_answer_read(data, size, &self->nonce, from, &found))
        return;
    search_entry *entry = entry_for(self, &found);
    if (entry)
        *entry = (search_entry){.found = found, .heard_ms = self->now_ms};
    else
        self->overflowed_until_ms = self->now_ms + FORGET_AFTER_MS;
}

static void remove_silent(pt_search *self)
{
    size_t kept = 0;
    for (size_t i = 0; i < self->count; i++) {
        if (self->now_ms - self->entries[i].heard_ms >= FORGET_AFTER_MS)
            continue;
        if (kept != i)
            self->entries[kept] = self->entries[i];
        kept++;
    }
    self->count = kept;
}

static void send_question(pt_search *self)
{
    uint8_t question[LAN_QUESTION_SIZE];
    char text[ADDRESS_SIZE];
    address_format(&self->target, text);
    lan_question_write(&self->nonce, question);
    self->ask_ms = self->now_ms + ASK_EVERY_MS;
    self->send_error.text[0] = '\0';
    if (!lan_socket_send(self->socket, &self->target, question, sizeof question))
        error_set(&self->send_error, "cannot send to %s: %s", text, os_last_error());
}

bool pt_player_search_update(pt_search *search, uint64_t now_ms, pt_error *error)
{
    if (!check_not_null(search, error))
        return false;
    search->now_ms = now_ms;
    lan_socket_drain(search->socket, on_datagram, search);
    remove_silent(search);
    if (now_ms >= search->ask_ms)
        send_question(search);
    if (search->send_error.text[0])
        return fail(error, "%s", search->send_error.text);
    return true;
}

pt_socket pt_player_search_socket(const pt_search *search)
{
    return search ? search->socket : -1;
}

const pt_found *pt_player_search_result(const pt_search *search, size_t position)
{
    return search && position < search->count ? &search->entries[position].found : NULL;
}

bool pt_player_search_overflowed(const pt_search *search)
{
    return search && search->now_ms < search->overflowed_until_ms;
}
