/* Wraps any bytes in a real join handshake, so that a fuzzer reaches the code behind the
 * encryption. */
#ifndef TESTS_FUZZ_SEALED_H
#define TESTS_FUZZ_SEALED_H

#include "fuzz/support/harness.h"
#include "peertop/session.h"

/* Joins the session on fuzz_net(), which `tick` updates, then disconnects. True if admitted. */
bool sealed_hello(bytes hello, void (*tick)(void));
/* Acts as the session for a new player. True if the player accepted `welcome`. */
bool sealed_welcome(const pt_schema *schema, bytes welcome);
/* A valid hello and welcome, with every key present. */
buffer sealed_sample_hello(const pt_schema *schema);
buffer sealed_sample_welcome(void);

#endif
