/* Counts a server's messages in its agent, for the Traffic view. */
#ifndef SESSION_COMMON_MESSAGE_COUNT_H
#define SESSION_COMMON_MESSAGE_COUNT_H

#include "peertop/agent.h"
#include "session/common/protocol.h"

/* The agent's packet kind for each type of message. */
typedef struct message_kinds {
    pt_agent *agent;
    int16_t numbers[PLAY_JOIN + 1];
} message_kinds;

/* One connection's counter. Zeroed, it counts nothing. */
typedef struct message_counter {
    const message_kinds *kinds;
    size_t messages; /* not yet reported to the agent */
} message_counter;

/* False if the agent has no memory or room for them. */
bool message_kinds_declare(message_kinds *self, pt_agent *agent);

/* The agent to count a connection's records in; NULL if they are not counted. */
static inline pt_agent *message_counter_agent(const message_counter *self)
{
    return self && self->kinds ? self->kinds->agent : NULL;
}

/* `self` may be NULL. */
static inline void message_count(message_counter *self, uint64_t type, pt_flow way, size_t bytes,
                                 size_t messages)
{
    pt_agent *agent = message_counter_agent(self);
    if (!agent)
        return;
    pt_agent_count_kind(agent, self->kinds->numbers[type <= PLAY_JOIN ? type : 0], way, bytes,
                        messages);
    self->messages += messages;
}

#endif
