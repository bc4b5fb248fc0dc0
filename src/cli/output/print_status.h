/* Prints a session's state and settings as text, one to a line. */
#ifndef CLI_OUTPUT_PRINT_STATUS_H
#define CLI_OUTPUT_PRINT_STATUS_H

#include "mirror/mirror.h"

void print_status(const session_mirror *session, bool hide_addresses);

#endif
