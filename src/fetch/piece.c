#include "fetch/piece.h"

#include "history/file_format.h"

const buffer *piece_load(piece *self, const history *past, const block *wanted, buffer *cache)
{
    if (past->load && !past->load(past, wanted, cache)) {
        self->damaged = true;
        return NULL;
    }
    const buffer *messages = past->load ? cache : &wanted->messages;
    self->bytes_read += messages->size;
    return messages;
}

void piece_add(piece *self, const block *info, const buffer *contents)
{
    self->bytes_written += contents->size;
    if (!stored_block_append(&self->stored, info, contents))
        self->stored.failed = true;
}

bool piece_is_full(const piece *self)
{
    return self->bytes_read >= PIECE_READ_BYTES || self->bytes_written >= PIECE_WRITTEN_BYTES ||
           self->stored.failed;
}

bool piece_unpack(const buffer *stored, history *out)
{
    const uint8_t *data = (const uint8_t *)stored->data;
    size_t unpacked = 0;
    for (size_t left = stored->size; left > 0;) {
        block_header header;
        if (left < BLOCK_HEADER_SIZE || !block_header_read(data, &header) ||
            header.stored_size > left - BLOCK_HEADER_SIZE)
            return false;
        unpacked += header.size;
        block added = header.info;
        if (unpacked > MIRROR_MAX_BYTES ||
            !stored_block_unpack(&header, data + BLOCK_HEADER_SIZE, &added.messages) ||
            !history_append(out, &added)) {
            buffer_free(&added.messages);
            return false;
        }
        data += BLOCK_HEADER_SIZE + header.stored_size;
        left -= BLOCK_HEADER_SIZE + header.stored_size;
    }
    return true;
}
