#include "cli/common/record_span.h"

#include "cli/common/from_history.h"
#include "cli/output/output.h"
#include "console/text/time_spec.h"
#include "history/recorder.h"

typedef struct span_file {
    const char *path;
    bool replace, hide_addresses;
    recorder file;
    int64_t first_ms; /* 0 until the file is open */
} span_file;

/* The file is opened only once there is something to put in it, so that --force loses nothing to a
 * fetch that fails at once. */
static exit_status write_piece(void *user, history *piece)
{
    span_file *self = user;
    pt_error error;
    if (!self->first_ms) {
        if (!recorder_open(&self->file, self->path, self->replace, self->hide_addresses, &error))
            return report_error(STATUS_USAGE, &error);
        self->first_ms = history_first_ms(piece);
    }
    return recorder_append(&self->file, piece, &error) ? STATUS_DONE
                                                       : report_error(STATUS_FAILED, &error);
}

/* After a failed fetch the file is left unfinished, which its readers are told. */
static exit_status finish_file(span_file *self, exit_status status)
{
    pt_error error;
    buffer span = {0};
    bool write_failed = self->file.failed;
    self->file.failed |= status != STATUS_DONE;
    time_spec_format_span(&span, self->first_ms, self->file.last_ms);
    if (recorder_close(&self->file, &error))
        notify("saved %s to %s", buffer_text(&span), self->path);
    else if (status == STATUS_DONE)
        status = report_error(STATUS_FAILED, &error);
    else if (!write_failed)
        notify("%s holds only %s", self->path, buffer_text(&span));
    buffer_free(&span);
    return status;
}

exit_status record_span(cli_connection *connection, const char *path, bool replace,
                        const char *since, const char *until)
{
    span_file out = {
        .path = path, .replace = replace, .hide_addresses = connection->settings.hide_addresses};
    from_history past = {0};
    history_query query = {0};
    pt_error error;
    if (!recorder_check_path(path, replace, &error))
        return report_error(STATUS_USAGE, &error);
    exit_status status = from_history_open(&past, connection);
    if (status == STATUS_DONE)
        status = from_history_find_span(&past, since, until, &query);
    if (status == STATUS_DONE)
        status = from_history_fetch(&past, &query, write_piece, &out, NULL);
    from_history_close(&past);
    if (out.first_ms)
        return finish_file(&out, status);
    if (status == STATUS_DONE)
        return fail_with(STATUS_FAILED, "that span has just left the session's history");
    return status;
}
