/* Where `peertop record` writes: one file, or a ring of files in a folder. */
#ifndef CLI_COMMON_RECORD_OUTPUT_H
#define CLI_COMMON_RECORD_OUTPUT_H

#include "history/history_capture.h"
#include "history/recorder.h"
#include "history/ring_writer.h"

/* Start with the first four members filled in. */
typedef struct record_output {
    const char *path;
    bool replace;
    redactor redactor;
    ring_limits limits; /* zero for one file */

    recorder file;
    ring_writer ring;
    os_file *lock; /* of the ring's folder */
} record_output;

/* A quick refusal, before connecting. It changes nothing. */
bool record_output_check(const record_output *self, pt_error *error);
/* After a failure there is nothing to close. */
bool record_output_open(record_output *self, pt_error *error);
/* Writes and drops the capture's blocks. Call it regularly, even while there are none. */
bool record_output_flush(record_output *self, history_capture *capture, pt_error *error);
bool record_output_close(record_output *self, pt_error *error);

#endif
