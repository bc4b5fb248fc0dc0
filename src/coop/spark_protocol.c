#include "coop/spark_protocol.h"

#include <math.h>

#include "peertop/codec.h"

pt_bytes numbers_pack(void *space, const double *numbers, size_t count)
{
    pt_writer writer = pt_writer_over(space, count * NUMBER_BYTES);
    for (size_t i = 0; i < count; i++)
        pt_write_float(&writer, (float)numbers[i]);
    return (pt_bytes){.data = space, .size = writer.size};
}

bool numbers_unpack(pt_bytes payload, double *numbers, size_t count)
{
    pt_reader reader = pt_reader_over(payload.data, payload.size);
    for (size_t i = 0; i < count; i++)
        reader.failed |= !isfinite(numbers[i] = pt_read_float(&reader));
    return !reader.failed && reader.size == 0;
}
