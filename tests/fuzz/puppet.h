/* One end of an admin link that says whatever a fuzzer likes, and a real agent to say it to. */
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

/* It has something in every table. */
pt_agent *sample_agent(void);
/* Dials as the agent's owner and shakes hands, always under the same client id. */
void puppet_attach(puppet *self, pt_agent *agent, uint64_t now_ms);
/* Appends all that the sample agent tells a console which subscribes to everything. */
void sample_transcript(buffer *out);
/* Applies a run of messages. False at the first that is refused. */
bool apply_all(session_mirror *mirror, bytes messages);

static inline bytes bytes_in(const buffer *from)
{
    return (bytes){(const uint8_t *)buffer_text(from), from->size};
}

#endif
