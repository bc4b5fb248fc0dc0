#include "follow/protocol/departure.h"

#include "base/util.h"

enum {
    MARGIN_MS = 1000,
    ANSWER_MS = 3000,
    IDLE_MS = 60000 /* ENet pings twice a second, but a game can slow that down */
};

void departure_start(departure_watch *self, uint64_t now_ms)
{
    *self = (departure_watch){.server_ms = now_ms, .player_ms = now_ms, .acknowledged_ms = now_ms};
}

/* The server's wait for its next resend is about as long as the player has not acknowledged. */
void departure_note_gap(departure_watch *self, uint64_t now_ms)
{
    uint64_t acknowledged_ms = self->acknowledged_ms;
    uint64_t wait_ms = MIN(now_ms - acknowledged_ms + MARGIN_MS, ENET_PEER_TIMEOUT_MAXIMUM);
    departure_start(self, now_ms);
    self->acknowledged_ms = acknowledged_ms;
    self->gap_ends_ms = now_ms + MAX(wait_ms, ENET_PEER_TIMEOUT_MINIMUM);
}

void departure_note_datagram(departure_watch *self, bool from_player, uint64_t now_ms)
{
    if (from_player) {
        self->player_ms = now_ms;
        self->answered_ms = 0;
        return;
    }
    self->server_ms = now_ms;
    self->asked_ms = self->gap_ends_ms = 0;
}

/* ENet doubles its wait after each resend, and drops the peer in place of one of them. */
static uint64_t due_ms(const pending_command *command)
{
    return command->last_ms + 2 * (uint64_t)command->wait_ms;
}

static uint32_t key_of(uint8_t channel, uint16_t sequence)
{
    return (uint32_t)channel << 16 | sequence;
}

/* Returns `pending_count` if it is not there. */
static size_t find_pending(const departure_watch *self, uint32_t key)
{
    size_t at = 0;
    while (at < self->pending_count && self->pending[at].key != key)
        at++;
    return at;
}

bool departure_awaits(const departure_watch *self, const datagram_ack *ack)
{
    return find_pending(self, key_of(ack->channel, ack->sequence)) < self->pending_count;
}

/* A command that is long overdue probably had an acknowledgement that we missed. */
static pending_command *find_room(departure_watch *self)
{
    if (self->pending_count < COUNT(self->pending))
        return &self->pending[self->pending_count++];
    for (size_t i = 0; i < self->pending_count; i++)
        if (self->acknowledged_ms > due_ms(&self->pending[i]) + ENET_PEER_TIMEOUT_MINIMUM)
            return &self->pending[i];
    return NULL;
}

static void note_transmission(departure_watch *self, uint32_t key)
{
    size_t at = find_pending(self, key);
    pending_command *command = self->pending + at;
    if (at < self->pending_count) {
        /* A capture can show one transmission twice. */
        command->wait_ms = MAX(command->wait_ms, (uint32_t)(self->server_ms - command->last_ms));
        command->last_ms = self->server_ms;
    } else if ((command = find_room(self))) {
        *command =
            (pending_command){.key = key, .first_ms = self->server_ms, .last_ms = self->server_ms};
    }
}

static void note_players_ack(departure_watch *self, datagram_ack ack)
{
    size_t at = find_pending(self, key_of(ack.channel, ack.sequence));
    if (at < self->pending_count)
        self->pending[at] = self->pending[--self->pending_count];
    self->acknowledged_ms = self->player_ms;
}

static void note_servers_ack(departure_watch *self)
{
    if (!self->answered_ms)
        self->answered_ms = self->server_ms;
    self->answers_another |= self->server_ms >= self->answered_ms + ANSWER_MS;
}

void departure_note_command(departure_watch *self, bool from_player,
                            const datagram_command *command)
{
    if (!command)
        self->pending_count = 0;
    else if (command->kind == ENET_PROTOCOL_COMMAND_ACKNOWLEDGE && from_player)
        note_players_ack(self, datagram_ack_of(command));
    else if (command->kind == ENET_PROTOCOL_COMMAND_ACKNOWLEDGE)
        note_servers_ack(self);
    else if (command->wants_ack && !from_player)
        note_transmission(self, key_of(command->channel, command->sequence));
    else if (command->wants_ack && !self->asked_ms)
        self->asked_ms = self->player_ms;
}

/* The time by which a server that still had the connection would resend, or 0 if that is unknown.
 * One command's wait can hold up all the others, so the latest counts. */
static uint64_t resend_deadline_ms(const departure_watch *self)
{
    uint64_t deadline_ms = 0;
    for (size_t i = 0; i < self->pending_count; i++) {
        const pending_command *command = &self->pending[i];
        if (command->wait_ms && due_ms(command) + MARGIN_MS >= self->server_ms)
            deadline_ms = MAX(deadline_ms, due_ms(command));
    }
    return deadline_ms ? MAX(deadline_ms, self->acknowledged_ms + ENET_PEER_TIMEOUT_MINIMUM) : 0;
}

bool departure_is_certain(const departure_watch *self, uint64_t served_ms, bool may_be_player)
{
    if (self->answers_another)
        return true;
    if (served_ms < self->server_ms + MARGIN_MS)
        return false;
    uint64_t answer_ms = may_be_player ? ENET_PEER_TIMEOUT_MAXIMUM : ANSWER_MS;
    if (self->asked_ms && served_ms >= self->asked_ms + answer_ms)
        return true;
    if (self->gap_ends_ms)
        return served_ms >= self->gap_ends_ms;
    uint64_t deadline_ms = resend_deadline_ms(self);
    return served_ms >= (deadline_ms ? deadline_ms + MARGIN_MS : self->server_ms + IDLE_MS);
}

departure_cause departure_why(const departure_watch *self)
{
    if (self->gap_ends_ms || self->answers_another)
        return DEPARTURE_UNSEEN;
    for (size_t i = 0; i < self->pending_count; i++) {
        const pending_command *command = &self->pending[i];
        bool is_old = due_ms(command) >= command->first_ms + ENET_PEER_TIMEOUT_MINIMUM;
        if (command->wait_ms && (is_old || self->player_ms < command->last_ms))
            return DEPARTURE_TIMED_OUT;
    }
    return DEPARTURE_FORGOTTEN;
}
