#include "relay/report_writer.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "app/xalloc.h"
#include "os/clock.h"
#include "os/fs.h"
#include "os/leftovers.h"
#include "storage/json_file.h"

report_writer *report_writer_open(const char *folder)
{
    report_writer *self = xcalloc(1, sizeof *self);
    self->folder = xstrdup(folder);
    os_remove_leftovers(folder, "desync-");
    return self;
}

void report_writer_close(report_writer *self)
{
    if (!self)
        return;
    workqueue_close(&self->queue);
    free(self->path);
    free(self->folder);
    free(self);
}

const char *report_writer_refusal(report_writer *self, uint64_t now_ms)
{
    const char *why = NULL;
    if (self->busy)
        why = "another is being written";
    else if (self->started == MAX_REPORTS)
        why = "a run has at most 8";
    else if (self->started && now_ms - self->started_ms < REPORT_INTERVAL_MS)
        why = "the last was less than 60 s ago";
    self->skipped += why != NULL;
    return why;
}

/* The time sorts the files, and the random part keeps apart relays that share the folder. */
static char *unused_path(const char *folder)
{
    char time[OS_TIME_SIZE];
    os_format_time(os_wall_ms(), time);
    for (char *colon = strchr(time, ':'); colon; colon = strchr(colon, ':'))
        *colon = '-';
    char *path = NULL;
    do {
        free(path);
        path = xformat("%s/desync-%s-%08x.json", folder, time, randombytes_random());
    } while (os_exists(path));
    return path;
}

static void write_report(void *user)
{
    report_writer *self = user;
    pt_error *error = &self->outcome.error;
    free(self->path);
    self->path = unused_path(self->folder);
    if (!os_make_dirs(self->folder, error))
        json_decref(self->content);
    else if (json_file_write(self->path, REPORT_FORMAT, self->content, false, error))
        self->outcome.path = self->path;
}

void report_writer_start(report_writer *self, pt_id peer, json_t *content, uint64_t now_ms)
{
    self->busy = true;
    self->started++;
    self->started_ms = now_ms;
    self->content = content;
    self->outcome = (report_outcome){.peer = peer};
    if (!workqueue_submit(&self->queue, write_report, self, &self->outcome.error))
        json_decref(content);
}

bool report_writer_collect(report_writer *self, bool wait, report_outcome *out)
{
    if (!self->busy || (!wait && workqueue_is_busy(&self->queue)))
        return false;
    workqueue_close(&self->queue); /* reports are rare, so no thread is kept between them */
    self->busy = false;
    self->written += self->outcome.path != NULL;
    *out = self->outcome;
    return true;
}
