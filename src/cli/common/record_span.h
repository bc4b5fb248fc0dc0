/* `peertop record --since`: cuts a span out of a session's history, into a recording. */
#ifndef CLI_COMMON_RECORD_SPAN_H
#define CLI_COMMON_RECORD_SPAN_H

#include "cli/common/connect.h"

/* `until` may be NULL. Prints its own errors. */
exit_status record_span(cli_connection *connection, const char *path, bool replace,
                        const char *since, const char *until);

#endif
