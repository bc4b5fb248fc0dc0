#include "base/logfile.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/os.h"
#include "base/parse.h"
#include "base/util.h"

bool logfile_open(logfile *log, const char *path, pt_log_level level, pt_error *error)
{
    *log = (logfile){.stream = stderr, .level = level};
    if (!path || !*path)
        return true;
    int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    FILE *stream = file >= 0 ? fdopen(file, "a") : NULL;
    if (stream) {
        log->stream = stream;
        return true;
    }
    error_set(error, "cannot open the log %s: %s", path, os_last_error());
    if (file >= 0)
        close(file);
    return false;
}

void logfile_close(logfile *log)
{
    if (log->stream && log->stream != stderr)
        fclose(log->stream);
    log->stream = NULL;
}

static void write_line(void *user, pt_log_level level, const char *line)
{
    const logfile *log = user;
    char time[OS_TIME_SIZE];
    char name[8];
    if (level > log->level || !list_item(LOG_LEVELS, level, name, sizeof name))
        return;
    os_format_time(os_wall_ms(), time);
    fprintf(log->stream, "%s %-5s %s\n", time, name, line);
    fflush(log->stream);
}

log_sink logfile_sink(logfile *log)
{
    return (log_sink){.write = write_line, .user = log};
}
