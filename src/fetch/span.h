/* Cuts a span out of a history, one piece at a time. */
#ifndef FETCH_SPAN_H
#define FETCH_SPAN_H

#include "fetch/piece.h"
#include "fetch/request.h"

/* The history must begin at or before the query's `to_ms`. */
void span_write(const history *past, const fetch_request *request, piece *out);
/* Whether received blocks are a span that begins after `after_ms`. */
bool span_is_valid(const history *received, int64_t after_ms);

#endif
