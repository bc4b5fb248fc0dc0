#include "app/logfile.h"

#include "base/parse.h"
#include "base/util.h"
#include "os/clock.h"
#include "os/signal.h"

static void write_line(void *user, pt_log_level level, const char *text)
{
    const logfile *log = user;
    char time[OS_TIME_SIZE];
    char name[8];
    buffer line = {0};
    if (level > log->level || !list_item(LOG_LEVELS, level, name, sizeof name))
        return;
    os_format_time(os_wall_ms(), time);
    buffer_printf(&line, "%s %-5s %s", time, name, text);
    line_queue_add(log->lines, buffer_text(&line));
    buffer_free(&line);
}

/* A problem with the log itself is logged whatever the level. */
static void warn(line_queue *lines, const char *text)
{
    logfile every_level = {.lines = lines, .level = PT_LOG_TRACE};
    log_sink sink = logfile_sink(&every_level);
    log_line(&sink, PT_LOG_WARN, "%s", text);
}

static bool open_file(logfile *log, const char *path, pt_error *error)
{
    pt_error warning;
    log->lines = line_queue_open_file(path, "the log", warn, &warning);
    if (!log->lines)
        return fail(error, "%s", warning.text);
    if (*warning.text)
        log->stderr_lines = line_queue_open(stderr, "stderr", warn, NULL);
    if (log->stderr_lines) {
        error_prefix(&warning, "serving while the log waits: ");
        warn(log->stderr_lines, warning.text);
    }
    return true;
}

bool logfile_open(logfile *log, const char *path, pt_log_level level, pt_error *error)
{
    *log = (logfile){.level = level};
    os_catch_server_signals();
    if (path && *path)
        return open_file(log, path, error);
    log->lines = line_queue_open(stderr, "the log", warn, error);
    return log->lines != NULL;
}

void logfile_close(logfile *log)
{
    line_queue_close(log->lines);
    line_queue_close(log->stderr_lines);
    *log = (logfile){0};
}

log_sink logfile_sink(logfile *log)
{
    return (log_sink){.write = write_line, .user = log};
}
