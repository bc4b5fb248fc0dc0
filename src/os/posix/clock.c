#include "os/clock.h"

uint64_t os_monotonic_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

int64_t os_wall_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void os_sleep_us(uint64_t us)
{
    struct timespec span = {.tv_sec = (time_t)(us / 1000000),
                            .tv_nsec = (long)(us % 1000000) * 1000};
    nanosleep(&span, NULL);
}

bool os_utc_time(int64_t seconds, struct tm *out)
{
    return gmtime_r(&(time_t){(time_t)seconds}, out) != NULL;
}

bool os_local_time(int64_t seconds, struct tm *out)
{
    return localtime_r(&(time_t){(time_t)seconds}, out) != NULL;
}

int64_t os_utc_seconds(struct tm time)
{
    return timegm(&time);
}

int64_t os_local_seconds(struct tm time)
{
    time.tm_isdst = -1;
    return mktime(&time);
}

long os_utc_offset(int64_t seconds)
{
    struct tm local;
    return os_local_time(seconds, &local) ? local.tm_gmtoff : 0;
}
