/* The standard streams, where ISO C is not enough. */
#ifndef OS_STDIO_H
#define OS_STDIO_H

#include <stdbool.h>
#include <stdio.h>

/* Call it first in main(). If a standard stream is closed, this keeps a socket or file from taking
 * its place and receiving its output. Using that stream still fails. */
void os_stdio_reserve(void);
bool os_is_terminal(FILE *stream);

#endif
