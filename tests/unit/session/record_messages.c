/* Checks the fast paths for acknowledgements and updates against the general code. */
#include <string.h>

#include "app/xalloc.h"
#include "base/util.h"
#include "session/common/record_messages.h"
#include "support/unit.h"

static const uint64_t edges[] = {0,     23,    24,         255,        256,
                                 65535, 65536, UINT32_MAX, 1ULL << 32, UINT64_MAX};

static record_head head_at(size_t i)
{
    return (record_head){edges[i], edges[(i + 1) % COUNT(edges)], edges[(i + 2) % COUNT(edges)]};
}

static void it_writes_and_reads_the_same_bytes_at_every_width(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT(edges); i++) {
        record_head head = head_at(i), read;
        uint8_t space[64];
        pt_writer general = pt_writer_over(space, sizeof space);
        draft out = message_begin(&general, PLAY_ACK);
        put_uint(out, RECORD_KEY_ID, head.id);
        put_uint(out, RECORD_KEY_SERIAL, head.serial);
        put_uint(out, RECORD_KEY_VERSION, head.version);
        outbox box;
        outbox_open(&box, NULL, DELIVER_LATEST);
        record_message_begin(&box, PLAY_ACK, head);
        assert_int_equal(box.writer.size, general.size);
        assert_memory_equal(box.space, space, general.size);

        pt_reader reader = pt_reader_over(space, general.size);
        assert_false(record_message_read_update(&reader, &read));
        assert_true(record_message_read_ack(&reader, &read));
        assert_memory_equal(&read, &head, sizeof head);
        assert_int_equal(reader.size, 0);
    }
}

static void a_message_that_is_cut_short_is_left_alone(void **state)
{
    (void)state;
    outbox box;
    record_head read;
    outbox_open(&box, NULL, DELIVER_LATEST);
    pt_write_array(put_key(record_message_begin(&box, PLAY_UPDATE, head_at(7)), RECORD_KEY_CHANGES),
                   0);
    for (size_t size = 0; size <= box.writer.size; size++) {
        pt_reader reader = pt_reader_over(box.space, size);
        bool whole = size == box.writer.size;
        assert_int_equal(record_message_read_update(&reader, &read), whole);
        assert_int_equal(reader.size, whole ? 1 : size);
    }
}

/* False if the fast reader declined it. The copy lets ASan catch a read past its end. */
static bool readers_agree(const uint8_t *bytes, size_t size)
{
    uint8_t *exact = memcpy(xmalloc(size), bytes, size);
    pt_reader quick = pt_reader_over(exact, size), general = quick;
    record_head head;
    message in;
    bool is_update = record_message_read_update(&quick, &head);
    bool taken = is_update || record_message_read_ack(&quick, &head);
    if (is_update)
        pt_skip(&quick);
    if (taken)
        assert_int_equal(message_read(&general, &in), !quick.failed);
    if (taken && !quick.failed) {
        record_head wanted = record_message_head(&in);
        assert_memory_equal(&head, &wanted, sizeof head);
        assert_int_equal(in.type, is_update ? PLAY_UPDATE : PLAY_ACK);
    }
    if (!quick.failed)
        assert_int_equal(quick.size, general.size);
    free(exact);
    return taken;
}

static void with_any_one_byte_changed_the_readers_agree(void **state)
{
    (void)state;
    size_t taken = 0;
    for (size_t i = 0; i < 2 * COUNT(edges); i++) {
        outbox box;
        outbox_open(&box, NULL, DELIVER_LATEST);
        draft out = record_message_begin(&box, i % 2 ? PLAY_UPDATE : PLAY_ACK, head_at(i / 2));
        if (i % 2)
            pt_write_array(put_key(out, RECORD_KEY_CHANGES), 0);
        for (size_t at = 0; at < box.writer.size; at++)
            for (int value = 0; value <= UINT8_MAX; value++, box.space[at]++)
                taken += readers_agree(box.space, box.writer.size);
    }
    assert_true(taken > 2 * COUNT(edges));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_writes_and_reads_the_same_bytes_at_every_width),
        cmocka_unit_test(a_message_that_is_cut_short_is_left_alone),
        cmocka_unit_test(with_any_one_byte_changed_the_readers_agree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
