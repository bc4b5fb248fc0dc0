#include "os/log.h"

#include "os/safe_text.h"

void log_line(const log_sink *sink, pt_log_level level, const char *format, ...)
{
    if (!sink->write)
        return;
    buffer raw = {0};
    buffer safe = {0};
    BUFFER_PRINT_ARGUMENTS(&raw, format);
    text_append_safe(&safe, buffer_text(&raw), false);
    sink->write(sink->user, level, buffer_text(&safe));
    buffer_free(&raw);
    buffer_free(&safe);
}
