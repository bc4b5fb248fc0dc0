/* Frames from a network interface or a capture file, through libpcap. With PCAP=0, nothing opens.
 */
#ifndef TAP_CAPTURE_CAPTURE_H
#define TAP_CAPTURE_CAPTURE_H

#include <string.h>

#include "app/exit_status.h"
#include "tap/packet/frame.h"

/* The kernel hands frames over in batches, and holds one back for up to this long. */
enum { CAPTURE_BATCH_MS = 50 };

typedef struct capture capture;

typedef enum capture_result {
    CAPTURE_FRAME,
    CAPTURE_NONE, /* none is waiting, or the file has ended */
    CAPTURE_FAILED
} capture_result;

/* Captures the UDP port, and all IP fragments, since only the first of a datagram has the port. */
exit_status capture_open_live(const char *interface, uint16_t port, capture **out, pt_error *error);
/* The path "-" is standard input. It must outlive the capture. NULL on failure. */
capture *capture_open_file(const char *path, pt_error *error);
/* What to call that path in a message. */
static inline const char *capture_file_name(const char *path)
{
    return strcmp(path, "-") == 0 ? "standard input" : path;
}
/* Does nothing if `self` is NULL. */
void capture_close(capture *self);

/* The frame lasts until the next call. Its time is since 1970. A live capture never waits. */
capture_result capture_next(capture *self, captured_frame *out, pt_error *error);
/* These two are for a live capture. The count is of all that the kernel has dropped, and wraps. */
pt_socket capture_socket(const capture *self);
uint32_t capture_dropped(const capture *self);

#endif
