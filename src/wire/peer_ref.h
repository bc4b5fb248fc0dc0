/* A command's PEER argument, read the same way by a session and by a console. */
#ifndef WIRE_PEER_REF_H
#define WIRE_PEER_REF_H

#include "base/words.h"

/* `id:7`, `name:Mika`, or a bare word that may be either. */
typedef struct peer_ref {
    pt_id id;         /* 0 if it cannot be an id */
    const char *name; /* NULL if it cannot be a name */
    bool exact;       /* case matters */
} peer_ref;

peer_ref peer_ref_parse(const char *text);
/* Show it every candidate before matching: if one fits as it was typed, case then matters. */
void peer_ref_prefer_exact(peer_ref *ref, pt_id id, const char *name);
bool peer_ref_matches(const peer_ref *ref, pt_id id, const char *name);

/* `line` is a command, its PEER and more. True if the PEER is bare and, with words that follow,
 * spells a longer name, as `kick Ash Birch` does, while leaving the command `least` arguments in
 * all; or if a kick's whole reason is `name`. The error then shows how to say either. `first` is
 * the peer that PEER names alone, or 0. */
bool peer_ref_runs_on(const words *line, size_t least, pt_id first, pt_id id, const char *name,
                      pt_error *error);

#endif
