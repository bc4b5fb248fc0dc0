#include "net/noise_conn.h"

#include <stdlib.h>

bool noise_conn_send(noise_conn *self, const pt_writer *payload)
{
    uint8_t *encrypted = payload->failed ? NULL : malloc(payload->size + NOISE_MAX_OVERHEAD);
    if (!encrypted)
        return false;
    size_t size;
    bool sent = noise_write(&self->session, payload->data, payload->size, encrypted, &size);
    if (sent)
        sent = link_send(self->conn, DELIVER_RELIABLE, encrypted, size);
    free(encrypted);
    return sent;
}

pt_reader noise_conn_open(noise_conn *self, const uint8_t *data, size_t size,
                          uint8_t space[NOISE_MAX_MESSAGE])
{
    pt_reader reader = pt_reader_over(space, 0);
    reader.failed = !noise_read(&self->session, data, size, space, &reader.size);
    return reader;
}
