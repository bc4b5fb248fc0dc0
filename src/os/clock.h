/* Clocks, sleeping, and conversions between Unix time and the calendar. */
#ifndef OS_CLOCK_H
#define OS_CLOCK_H

#include <time.h>

#include "peertop/types.h"

/* The clock behind pt_now_ms(). */
uint64_t os_monotonic_us(void);
/* Milliseconds since 1970. This clock can jump, so use it for timestamps and not for timeouts. */
int64_t os_wall_ms(void);
void os_sleep_us(uint64_t us);
void os_sleep_ms(unsigned ms);

/* These split seconds since 1970 into a date and time. They return false if it is out of range. */
bool os_utc_time(int64_t seconds, struct tm *out);
bool os_local_time(int64_t seconds, struct tm *out);
/* These do the reverse. A field beyond its range carries into the next. */
int64_t os_utc_seconds(struct tm time);
int64_t os_local_seconds(struct tm time);
/* How many seconds local time is ahead of UTC at that moment. */
long os_utc_offset(int64_t seconds);

enum { OS_TIME_SIZE = 40 };
#define OS_LAST_WALL_MS INT64_C(253402300799999) /* RFC 3339 ends with the year 9999 */
/* Writes an RFC 3339 timestamp in UTC, with milliseconds. */
void os_format_time(int64_t wall_ms, char out[OS_TIME_SIZE]);

#endif
