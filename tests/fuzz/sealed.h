/* Either end of a join's handshake, around any bytes, so that a fuzzer reaches what it seals. */
#ifndef TESTS_FUZZ_SEALED_H
#define TESTS_FUZZ_SEALED_H

#include "fuzz/harness.h"
#include "peertop/session.h"

/* Dials the session on fuzz_net(), which `tick` updates, then hangs up. True if it was welcomed. */
bool sealed_hello(bytes hello, void (*tick)(void));
/* Plays the session for a new player. True if that took it as a welcome. */
bool sealed_welcome(const pt_schema *schema, bytes welcome);
/* Good ones, with every key. */
buffer sealed_sample_hello(const pt_schema *schema);
buffer sealed_sample_welcome(void);

#endif
