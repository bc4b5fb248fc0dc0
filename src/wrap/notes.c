#include "wrap/notes.h"

#include <stdlib.h>
#include <string.h>

#include "app/xalloc.h"
#include "game/track/peer_notes.h"
#include "wire/message.h"
#include "wrap/kicks.h"
#include "wrap/sockets.h"

enum { PEER_NOTES_SIZE = 1900 };

/* The notes are their size, and then messages of these types, with these keys. */
enum { NOTE_START, NOTE_CONNECTION };
enum { START_POSITION, START_TIME };
enum {
    NOTE_SOCKET,
    NOTE_INODE,
    NOTE_IP,
    NOTE_PORT,
    NOTE_IS_IPV6,
    NOTE_SCOPE,
    NOTE_SERVER_SLOT,
    NOTE_PLAYER_SLOT,
    NOTE_SERVER_SESSION,
    NOTE_PLAYER_SESSION,
    NOTE_CHECKSUM,
    NOTE_CONNECT_ID,
    NOTE_CONNECT_DATA,
    NOTE_SAW_CONNECT,
    NOTE_IS_OWN,
    NOTE_PEER,
    NOTE_KICK_CODE,
    NOTE_KICK_ADMIN
};

void notes_save_flags(shim_link *link, const words *flags)
{
    pt_writer out = pt_writer_over(link->memory->flags, sizeof link->memory->flags);
    pt_write_array(&out, flags->count);
    for (size_t i = 0; i < flags->count; i++)
        pt_write_bytes(&out, flags->items[i], strlen(flags->items[i]));
}

words notes_load_flags(const shim_link *link)
{
    char copy[sizeof link->memory->flags];
    words flags = {0};
    memcpy(copy, link->memory->flags, sizeof copy);
    pt_reader in = pt_reader_over(copy, sizeof copy);
    for (size_t left = pt_read_array(&in); left > 0 && !in.failed; left--) {
        size_t size = 0;
        const uint8_t *bytes = pt_read_bytes(&in, &size);
        char *flag = xformat("%.*s", (int)size, bytes ? (const char *)bytes : "");
        xcheck_ok(words_add(&flags, flag));
        free(flag);
    }
    return flags;
}

static void write_connection(const wrap *self, const tracked_peer *peer, pt_writer *out)
{
    const connection_id *id = &((const connection *)peer->connection)->id;
    uint8_t space[PEER_NOTES_SIZE];
    pt_writer known = pt_writer_over(space, sizeof space);
    peer_notes_write(&self->session.game.tracker, peer, &known);
    draft note = message_begin(out, NOTE_CONNECTION);
    put_uint(note, NOTE_SOCKET, socket_of(peer)->position);
    put_uint(note, NOTE_INODE, socket_of(peer)->inode);
    put_bytes(note, NOTE_IP, id->address.ip, sizeof id->address.ip);
    put_uint(note, NOTE_PORT, id->address.port);
    put_bool(note, NOTE_IS_IPV6, id->address.is_ipv6);
    put_uint(note, NOTE_SCOPE, id->address.scope);
    put_uint(note, NOTE_SERVER_SLOT, id->server_slot);
    put_uint(note, NOTE_PLAYER_SLOT, id->player_slot);
    put_uint(note, NOTE_SERVER_SESSION, id->server_session);
    put_uint(note, NOTE_PLAYER_SESSION, id->player_session);
    put_uint(note, NOTE_CHECKSUM, id->checksum);
    put_uint(note, NOTE_CONNECT_ID, id->connect_id);
    put_uint(note, NOTE_CONNECT_DATA, id->connect_data);
    put_bool(note, NOTE_SAW_CONNECT, id->saw_connect);
    put_bool(note, NOTE_IS_OWN, !peer->id);
    put_bytes(note, NOTE_PEER, space, known.size);
    removal kick;
    if (kicks_pending(self, peer, &kick)) {
        put_uint(note, NOTE_KICK_CODE, kick.code);
        put_text(note, NOTE_KICK_ADMIN, kick.admin ? kick.admin : "a ban");
    }
}

/* It writes the spare copy and then switches, so that being killed leaves a whole one. */
void notes_save(wrap *self)
{
    shim_memory *memory = self->link->memory;
    const tracker *tracker = &self->session.game.tracker;
    unsigned spare = !(memory->current_notes & 1);
    uint32_t size;
    pt_writer out =
        pt_writer_over(memory->notes[spare] + sizeof size, SHIM_NOTES_SIZE - sizeof size);
    draft start = message_begin(&out, NOTE_START);
    put_uint(start, START_POSITION, self->link->position);
    put_uint(start, START_TIME, self->now_ms);
    if (tracker->own)
        write_connection(self, tracker->own, &out);
    for (const tracked_peer *peer = tracker->peers;
         peer && out.size < SHIM_NOTES_SIZE - 2 * PEER_NOTES_SIZE; peer = peer->next)
        write_connection(self, peer, &out);
    size = (uint32_t)out.size;
    memcpy(memory->notes[spare], &size, sizeof size);
    memory->current_notes = spare;
}

static connection_id read_id(message *note)
{
    connection_id id = {.address = {.port = (uint16_t)get_uint(note, NOTE_PORT),
                                    .is_ipv6 = get_bool(note, NOTE_IS_IPV6),
                                    .scope = (uint32_t)get_uint(note, NOTE_SCOPE)},
                        .server_slot = (uint16_t)get_uint(note, NOTE_SERVER_SLOT),
                        .player_slot = (uint16_t)get_uint(note, NOTE_PLAYER_SLOT),
                        .server_session = get_uint(note, NOTE_SERVER_SESSION) & 3,
                        .player_session = get_uint(note, NOTE_PLAYER_SESSION) & 3,
                        .checksum =
                            (checksum_kind)MIN(get_uint(note, NOTE_CHECKSUM), CHECKSUM_OTHER),
                        .connect_id = (uint32_t)get_uint(note, NOTE_CONNECT_ID),
                        .connect_data = (uint32_t)get_uint(note, NOTE_CONNECT_DATA),
                        .saw_connect = get_bool(note, NOTE_SAW_CONNECT)};
    get_bytes(note, NOTE_IP, id.address.ip, sizeof id.address.ip);
    return id;
}

static void restore_connection(wrap *self, message *note)
{
    server_socket *socket = sockets_followed(self, get_uint(note, NOTE_SOCKET) % SHIM_MAX_SOCKETS);
    connection_id id = read_id(note);
    pt_reader *known = get_key(note, NOTE_PEER);
    if (!socket || socket->inode != get_uint(note, NOTE_INODE) || !known)
        return;
    size_t size = 0;
    const uint8_t *bytes = pt_read_bytes(known, &size);
    pt_reader notes = pt_reader_over(bytes, size);
    self->restoring = &notes;
    self->restoring_own = get_bool(note, NOTE_IS_OWN);
    const connection *restored =
        follower_restore(socket->followed.follower, &id, self->last_datagram_ms);
    self->restoring = NULL;
    char admin[PT_MAX_NAME + 1];
    if (restored && restored->user && message_has(note, NOTE_KICK_CODE))
        kicks_start(self, restored->user,
                    &(removal){.code = (uint32_t)get_uint(note, NOTE_KICK_CODE),
                               .admin = get_text(note, NOTE_KICK_ADMIN, admin, sizeof admin)});
    /* Its client has died, and the server might refuse a second one until it times out. */
    if (self->restoring_own && connection_can_forge(&id))
        kicks_send_disconnect(socket, &id, false, 0);
    self->restoring_own = false;
}

void notes_restore(wrap *self)
{
    shim_memory *memory = self->link->memory;
    const uint8_t *notes = memory->notes[memory->current_notes & 1];
    uint32_t size;
    buffer copy = {0};
    memcpy(&size, notes, sizeof size);
    buffer_append(&copy, notes + sizeof size, size <= SHIM_NOTES_SIZE - sizeof size ? size : 0);
    pt_reader in = pt_reader_over(copy.data, copy.size);
    message note;
    if (message_read(&in, &note) && note.type == NOTE_START) {
        self->link->position = get_uint(&note, START_POSITION) / SHIM_ALIGNMENT * SHIM_ALIGNMENT;
        self->last_datagram_ms = MIN(get_uint(&note, START_TIME), self->now_ms);
    }
    while (message_read(&in, &note) && note.type == NOTE_CONNECTION)
        restore_connection(self, &note);
    buffer_free(&copy);
}
