/* One end of an admin connection that sends whatever a fuzzer wants, and a real agent to test. */
#ifndef TESTS_FUZZ_PUPPET_H
#define TESTS_FUZZ_PUPPET_H

#include "fuzz/harness.h"
#include "mirror/mirror.h"
#include "net/noise_conn.h"

typedef struct puppet {
    noise_conn link; /* its `conn` is NULL once the other end has closed */
    transport *via;
    buffer heard; /* every frame that came after the handshake */
} puppet;

void puppet_dial(puppet *self, const key_pair *key);
void puppet_listen(puppet *self, const key_pair *key);
void puppet_poll(puppet *self, uint64_t now_ms);
/* Sends the next handshake payload, or a frame. */
void puppet_say(puppet *self, bytes payload);
void puppet_close(puppet *self);

/* The payload of a console's first and third handshake messages. */
bytes console_hello(void);

/* Creates an agent with rows in every table. */
pt_agent *sample_agent(void);
/* Connects as the agent's owner and completes the handshake, always with the same client id. */
void puppet_attach(puppet *self, pt_agent *agent, uint64_t now_ms);
/* Appends everything that the sample agent sends to a console that subscribes to every table. */
void sample_transcript(buffer *out);
/* Applies consecutive messages. Returns false at the first that is rejected. */
bool apply_all(session_mirror *mirror, bytes messages);

static inline bytes bytes_in(const buffer *from)
{
    return (bytes){(const uint8_t *)buffer_text(from), from->size};
}

#endif
