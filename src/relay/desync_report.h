/* What a desync report says. It holds no address or token, so that it can go into a bug report. */
#ifndef RELAY_DESYNC_REPORT_H
#define RELAY_DESYNC_REPORT_H

#include <jansson.h>

#include "relay/config.h"

/* The result shares nothing with the session, so another thread may write it out. */
json_t *desync_report_build(const relay_config *config, const pt_session *session,
                            const pt_desync *desync);

#endif
