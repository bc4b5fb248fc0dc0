#include "agent/reports/report_writer.h"

#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/util.h"
#include "os/clock.h"
#include "os/fs.h"

void report_writer_close(report_writer *self)
{
    workqueue_close(&self->queue);
    free(self->text);
    free(self->path);
}

const char *report_writer_refusal(const report_writer *self, uint64_t now_ms)
{
    if (self->busy)
        return "another is being written";
    if (self->started == MAX_REPORTS)
        return "a run has at most 8";
    if (self->started && now_ms - self->started_ms < REPORT_INTERVAL_MS)
        return "the last was less than 60 s ago";
    return NULL;
}

/* The time sorts the files, and the random part keeps apart sessions that share the folder. */
static void choose_path(report_writer *self)
{
    char time[OS_TIME_SIZE];
    char *id = self->outcome.id;
    os_format_time(os_wall_ms(), time);
    for (char *colon = strchr(time, ':'); colon; colon = strchr(colon, ':'))
        *colon = '-';
    do {
        free(self->path);
        snprintf(id, sizeof self->outcome.id, "%s-%08x", time, randombytes_random());
        self->path = text_format("%s/" REPORT_PREFIX "%s" REPORT_SUFFIX, self->folder, id);
    } while (self->path && os_exists(self->path));
}

/* Adds what the game does not know: the time, and the session's name. */
static bool complete(const report_writer *self, json_t *content, pt_error *error)
{
    char time[OS_TIME_SIZE];
    os_format_time(self->outcome.time_ms, time);
    if (!json_is_object(json_object_get(content, "trigger")) ||
        !json_is_array(json_object_get(content, "differences")))
        return fail(error, "it is not a JSON object with a trigger and differences");
    if (!json_is_object(json_object_get(content, "session")))
        json_object_set_new(content, "session", json_object());
    json_t *session = json_object_get(content, "session");
    if (json_object_set_new(session, "name", json_string(self->session)) != 0 ||
        json_object_set_new(content, "time", json_string(time)) != 0 ||
        !report_hide_addresses(content))
        return fail_memory(error);
    return true;
}

static void write_report(void *user)
{
    report_writer *self = user;
    pt_error *error = &self->outcome.error;
    json_error_t why;
    json_t *content = json_loads(self->text, 0, &why);
    if (!content && json_error_code(&why) == json_error_out_of_memory) {
        error_set(error, "out of memory");
        return;
    }
    if (!complete(self, content, error) || !os_make_dirs(self->folder, error)) {
        json_decref(content);
        return;
    }
    choose_path(self);
    if (json_file_write(self->path, REPORT_FORMAT, content, false, error))
        self->outcome.path = self->path;
}

void report_writer_start(report_writer *self, pt_id peer, const char *text, uint64_t now_ms)
{
    self->busy = true;
    self->started++;
    self->started_ms = now_ms;
    self->text = text ? text_prefix(text, strlen(text)) : NULL;
    self->outcome = (report_outcome){.peer = peer, .time_ms = os_wall_ms()};
    if (self->text)
        workqueue_submit(&self->queue, write_report, self, &self->outcome.error);
    else
        error_set(&self->outcome.error, "out of memory");
}

bool report_writer_collect(report_writer *self, bool wait, report_outcome *out)
{
    if (!self->busy || (!wait && workqueue_is_busy(&self->queue)))
        return false;
    workqueue_close(&self->queue); /* reports are rare, so no thread is kept between them */
    free(self->text);
    self->text = NULL;
    self->busy = false;
    self->written += self->outcome.path != NULL;
    *out = self->outcome;
    return true;
}
