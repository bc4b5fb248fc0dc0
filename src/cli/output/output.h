/* What the command line prints: data on stdout, messages on stderr, all of it made safe. */
#ifndef CLI_OUTPUT_OUTPUT_H
#define CLI_OUTPUT_OUTPUT_H

#include <jansson.h>

#include "app/exit_status.h"
#include "peertop/types.h"

/* Prints "peertop: " and the message on stderr. */
void notify(const char *format, ...) PT_PRINTF(1, 2);
/* A library's error names the field to change, such as pt_agent_config.state_dir. This puts in its
 * place the flag that sets the field. */
void error_name_flags(pt_error *error);
/* Notifies of an error, with its flags named. Returns `status`. */
exit_status complain(exit_status status, const pt_error *error);
void print_line(const char *text);
/* Prints text that has several lines, each made safe. */
void print_lines(const char *text);
/* Both print a value and release it. print_json() also ends the line and flushes. */
void write_json(json_t *value);
void print_json(json_t *value);
/* For a command that must not wait for a terminal or a pipe. From now on all of the above but
 * write_json() only add to a line queue. */
bool queue_output(pt_error *error);
/* The last call here. Turns success into failure if stdout could not take what was printed. */
exit_status finish_output(exit_status status);

#endif
