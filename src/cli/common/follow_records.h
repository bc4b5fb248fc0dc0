/* `peertop records --follow`: prints the records, and then each change to them. */
#ifndef CLI_COMMON_FOLLOW_RECORDS_H
#define CLI_COMMON_FOLLOW_RECORDS_H

#include "cli/common/connect.h"
#include "cli/output/print_table.h"

/* Runs until it is interrupted, stdout fails or the session refuses it. `only` may be NULL. */
exit_status follow_records(cli_connection *connection, const filter *only, table_form form);

#endif
