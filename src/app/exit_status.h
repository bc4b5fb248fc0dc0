/* The program's exit statuses. Scripts rely on these numbers. */
#ifndef APP_EXIT_STATUS_H
#define APP_EXIT_STATUS_H

typedef enum exit_status {
    STATUS_DONE,
    STATUS_FAILED,      /* refused or failed */
    STATUS_USAGE,       /* wrong usage, or a bad file */
    STATUS_UNREACHABLE, /* unreachable, timed out, or result unknown */
    STATUS_DENIED       /* not authenticated, or not permitted */
} exit_status;

#endif
