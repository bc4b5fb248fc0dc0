/* Builds the JSON of a desync report. It has no address or token, so it is safe to share. */
#ifndef RELAY_DESYNC_REPORT_H
#define RELAY_DESYNC_REPORT_H

#include <jansson.h>

#include "relay/config.h"

/* The result shares nothing with the session, so another thread may write it out. */
json_t *desync_report_build(const relay_config *config, const pt_session *session,
                            const pt_desync *desync);

#endif
