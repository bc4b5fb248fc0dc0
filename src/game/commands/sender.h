/* How a game profile's commands reach the game. Each way of attaching supplies its own. */
#ifndef GAME_COMMANDS_SENDER_H
#define GAME_COMMANDS_SENDER_H

#include "game/track/tracker.h"

static inline enet_uint32 send_mode_flags(send_mode mode)
{
    static const enet_uint32 flags[] = {[SEND_RELIABLE] = ENET_PACKET_FLAG_RELIABLE,
                                        [SEND_UNRELIABLE] = ENET_PACKET_FLAG_UNRELIABLE_FRAGMENT,
                                        [SEND_UNSEQUENCED] = ENET_PACKET_FLAG_UNSEQUENCED};
    return flags[mode];
}

/* A disconnect that a command or a ban asks for. */
typedef struct removal {
    uint32_t code;
    pt_id call; /* to answer with `done` once the peer is gone; 0 for none */
    const char *done;
    const char *admin;
    const char *banned; /* the reason, if a ban refuses the peer as it joins; otherwise NULL */
} removal;

/* A packet for the tracker's own connection goes to the server, and any other to the player. The
 * optional functions may be NULL, and the required ones are called only if those agree. */
typedef struct game_sender {
    /* Optional. False, with the reason, if no packet can be sent on this connection. */
    bool (*can_send)(void *user, const tracked_peer *to, pt_error *why);
    bool (*has_channel)(void *user, const tracked_peer *to, uint8_t channel);
    void (*send)(void *user, tracked_peer *to, const layout *message, const buffer *packet);
    /* Optional. Answers the call as PT_SENT once its packets have left; by default, at once. */
    void (*answer_when_sent)(void *user, pt_id call, const char *text);
    /* Optional. False, with the reason, if this connection cannot be ended. */
    bool (*can_disconnect)(void *user, const tracked_peer *peer, pt_error *why);
    /* Ends the connection after what was sent to it. The peer may be freed by then. */
    void (*disconnect)(void *user, tracked_peer *peer, const removal *how);
    void *user;
} game_sender;

static inline void sender_answer_sent(const game_sender *sender, pt_agent *agent, pt_id call,
                                      const char *text)
{
    if (sender->answer_when_sent)
        sender->answer_when_sent(sender->user, call, text);
    else
        pt_agent_answer(agent, call, PT_SENT, "%s", text);
}

#endif
