/* Puts together the session's answers about desync reports. */
#include "base/util.h"
#include "console/client/desync_fetch.h"

void desync_fetch_clear(desync_fetch *self, desync_answer *answer)
{
    if (self->waiting == answer) {
        self->waiting = NULL;
        buffer_free(&self->text);
    }
    json_decref(answer->json);
    *answer = (desync_answer){0};
}

void desync_fetch_free(desync_fetch *self)
{
    desync_fetch_clear(self, &self->list);
    desync_fetch_clear(self, &self->report);
}

static json_t *parse_list(const buffer *text, pt_error *error)
{
    json_t *list = json_loadb(buffer_text(text), text->size, 0, NULL);
    const json_t *rows = json_object_get(list, "reports");
    bool ok = json_is_array(rows) && json_array_size(rows) <= REPORT_MAX_LISTED;
    for (size_t i = 0; ok && i < json_array_size(rows); i++)
        ok = *member_text(json_array_get(rows, i), "id");
    if (ok)
        return list;
    json_decref(list);
    error_set(error, "is not a list of desync reports");
    return NULL;
}

/* Returns false while more is to come. */
static bool take_piece(desync_fetch *self, desync_answer *answer, message *in)
{
    size_t size = 0;
    pt_reader *piece = get_key(in, REPORT_DATA);
    const uint8_t *data = piece ? pt_read_bytes(piece, &size) : NULL;
    uint64_t total = get_uint(in, REPORT_SIZE);
    if (!size || total > REPORT_MAX_BYTES || self->text.size + size > total) {
        error_set(&answer->error, "the session's answer is malformed or past the limit");
        return true;
    }
    buffer_append(&self->text, data, size);
    answer->received = self->text.size;
    answer->size = (size_t)total;
    if (answer->received < answer->size)
        return false;
    answer->json = answer == &self->list
                       ? parse_list(&self->text, &answer->error)
                       : report_parse(buffer_text(&self->text), self->text.size, &answer->error);
    if (!answer->json)
        error_prefix(&answer->error, "the session's answer ");
    return true;
}

void desync_fetch_take(desync_fetch *self, message *in)
{
    desync_answer *answer = self->waiting;
    if (in->type == ADMIN_WELCOME) {
        desync_fetch_free(self);
        self->supported = message_has(in, WELCOME_REPORTS);
        self->kept = get_bool(in, WELCOME_REPORTS);
        return;
    }
    if (!answer || get_uint(in, REPORT_REQUEST) != self->request)
        return;
    if (self->changed)
        *self->changed = true;
    if (message_has(in, REPORT_ERROR))
        get_text(in, REPORT_ERROR, answer->error.text, sizeof answer->error.text);
    else if (!take_piece(self, answer, in))
        return;
    answer->stage = answer->json ? DESYNC_RECEIVED : DESYNC_FAILED;
    self->waiting = NULL;
    buffer_free(&self->text);
}
