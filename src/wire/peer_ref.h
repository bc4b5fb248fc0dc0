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
/* Call it for every candidate before matching. If one matches exactly, case then matters. */
void peer_ref_prefer_exact(peer_ref *ref, pt_id id, const char *name);
bool peer_ref_matches(const peer_ref *ref, pt_id id, const char *name);

/* Detects a command line that could also mean the peer `id`, named `name`. True if a bare PEER and
 * the words after it spell that name, as in `kick Ash Birch`, and the command would still have
 * `least` arguments; or if a kick's whole reason is that name. The error then shows how to write
 * each meaning. `first` is the peer that the PEER word names by itself, or 0. */
bool peer_ref_is_ambiguous(const words *line, size_t least, pt_id first, pt_id id, const char *name,
                           pt_error *error);

#endif
