/* The command line's output: data on stdout and messages on stderr, both escaped for a terminal. */
#ifndef CLI_OUTPUT_OUTPUT_H
#define CLI_OUTPUT_OUTPUT_H

#include <jansson.h>

#include "app/exit_status.h"
#include "base/words.h"

/* Prints "peertop: " and the message on stderr. */
void notify(const char *format, ...) PT_PRINTF(1, 2);
/* Prints a message, and evaluates to `status`. */
#define fail_with(status, ...) (notify(__VA_ARGS__), (status))
/* Prints each item as a message, after `prefix`, and frees the list. */
void notify_each(const char *prefix, words *messages);
/* Replaces the config fields that a library's error names, such as pt_agent_config.state_dir, with
 * the flags that set them. */
void error_name_flags(pt_error *error);
/* Prints an error, after error_name_flags(). Returns `status`. */
exit_status report_error(exit_status status, const pt_error *error);
void print_line(const char *format, ...) PT_PRINTF(1, 2);
/* Prints several lines, without escaping the newlines between them. */
void print_lines(const char *text);
/* Prints text that is already escaped, such as CSV, and frees it. */
void print_buffer(buffer *text);
/* Releases the value. */
void print_json(json_t *value);
/* For a command that must not block on a terminal or pipe. Afterwards, the functions above
 * except print_buffer() and print_json() only add to a queue. */
bool queue_output(pt_error *error);
/* Call this last. Turns success into failure if stdout could not be written. */
exit_status finish_output(exit_status status);

#endif
