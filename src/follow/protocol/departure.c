#include "follow/protocol/departure.h"

#include "base/util.h"

enum {
    MARGIN_MS = 1000,
    ANSWER_MS = 3000,
    AFTER_GAP_MS = 5000,
    IDLE_MS = 60000 /* ENet pings twice a second, but a game can slow that down */
};

departure_watch departure_start(uint64_t now_ms, bool after_gap)
{
    return (departure_watch){.server_ms = now_ms, .player_ms = now_ms, .after_gap = after_gap};
}

void departure_note_datagram(departure_watch *self, bool from_player, uint64_t now_ms)
{
    if (from_player) {
        self->player_ms = now_ms;
        return;
    }
    self->server_ms = now_ms;
    self->asked_ms = 0;
    self->after_gap = false;
}

static void note_transmission(departure_watch *self, const datagram_command *command)
{
    if (!self->unanswered.first_ms) {
        self->unanswered.first_ms = self->unanswered.last_ms = self->server_ms;
        self->unanswered.second_ms = 0;
        self->unanswered.channel = command->channel;
        self->unanswered.sequence = command->sequence;
    } else if (self->unanswered.channel == command->channel &&
               self->unanswered.sequence == command->sequence) {
        self->unanswered.last_ms = self->server_ms;
        if (!self->unanswered.second_ms)
            self->unanswered.second_ms = self->server_ms;
    }
}

void departure_note_command(departure_watch *self, bool from_player,
                            const datagram_command *command)
{
    if (!command || (from_player && command->kind == ENET_PROTOCOL_COMMAND_ACKNOWLEDGE))
        self->unanswered.first_ms = 0;
    else if (command->wants_ack && !from_player)
        note_transmission(self, command);
    else if (command->wants_ack && !self->asked_ms)
        self->asked_ms = self->player_ms;
}

/* ENet doubles its wait after each resend, and drops the peer in place of one of them. */
static uint64_t next_resend_ms(const departure_watch *self)
{
    uint64_t first_ms = self->unanswered.first_ms;
    uint64_t first_wait_ms = self->unanswered.second_ms ? self->unanswered.second_ms - first_ms : 0;
    uint64_t wait_ms = self->unanswered.last_ms - first_ms + first_wait_ms;
    return MAX(self->unanswered.last_ms + wait_ms + wait_ms / 8,
               first_ms + ENET_PEER_TIMEOUT_MINIMUM);
}

departure_cause departure_check(const departure_watch *self, uint64_t served_ms)
{
    if (served_ms < self->server_ms + MARGIN_MS)
        return DEPARTURE_NONE;
    if (self->unanswered.first_ms && served_ms >= next_resend_ms(self) + MARGIN_MS)
        return DEPARTURE_TIMED_OUT;
    if (self->after_gap && served_ms >= self->server_ms + AFTER_GAP_MS)
        return DEPARTURE_UNSEEN;
    if (self->asked_ms && served_ms >= self->asked_ms + ANSWER_MS)
        return DEPARTURE_FORGOTTEN;
    return served_ms >= self->server_ms + IDLE_MS ? DEPARTURE_FORGOTTEN : DEPARTURE_NONE;
}
