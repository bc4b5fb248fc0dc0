/* Parses the pieces of a date or a time. Each function returns the rest of the text, or NULL if the
 * text does not match. */
#ifndef BASE_PARSE_TIME_H
#define BASE_PARSE_TIME_H

#include <time.h>

/* Matches `format` as POSIX strptime() does, but knows only %Y, %m, %d, %H, %M and %S. */
const char *parse_time_fields(const char *text, const char *format, struct tm *out);
/* Reads Z, +HH, +HHMM or +HH:MM, or the same with a minus, as seconds ahead of UTC. */
const char *parse_utc_offset(const char *text, long *seconds);

#endif
