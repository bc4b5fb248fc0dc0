#include "net/noise_conn.h"

#include <stdlib.h>

bool noise_conn_send(noise_conn *link, const pt_writer *payload)
{
    uint8_t *sealed = payload->failed ? NULL : malloc(payload->size + NOISE_MAX_OVERHEAD);
    size_t size;
    bool sent = sealed &&
                noise_write(&link->session, payload->data, payload->size, sealed, &size) &&
                link_send(link->conn, DELIVER_RELIABLE, sealed, size);
    free(sealed);
    return sent;
}

pt_reader noise_conn_open(noise_conn *link, const uint8_t *data, size_t size,
                          uint8_t space[NOISE_MAX_MESSAGE])
{
    pt_reader reader = pt_reader_over(space, 0);
    reader.failed = !noise_read(&link->session, data, size, space, &reader.size);
    return reader;
}
