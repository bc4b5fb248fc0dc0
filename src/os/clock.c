#include "os/clock.h"

#include <stdio.h>

#include "base/util.h"

uint64_t pt_now_ms(void)
{
    return os_monotonic_us() / 1000;
}

void os_sleep_ms(unsigned ms)
{
    os_sleep_us((uint64_t)ms * 1000);
}

void os_format_time(int64_t wall_ms, char out[OS_TIME_SIZE])
{
    wall_ms = wall_ms < 0 ? 0 : MIN(wall_ms, OS_LAST_WALL_MS);
    struct tm parts = {0};
    os_utc_time(wall_ms / 1000, &parts);
    size_t size = strftime(out, OS_TIME_SIZE, "%Y-%m-%dT%H:%M:%S", &parts);
    snprintf(out + size, OS_TIME_SIZE - size, ".%03dZ", (int)(wall_ms % 1000));
}
