/* How much processor time and memory a process uses. */
#ifndef OS_PROCESS_USAGE_H
#define OS_PROCESS_USAGE_H

#include "peertop/types.h"

/* A figure is negative if the system does not give it. */
typedef struct os_usage {
    double cpu_seconds; /* of all its threads, since it started */
    double resident_bytes;
} os_usage;

/* `pid` 0 is this process. It does not allocate, and does not touch a disk. */
os_usage os_process_usage(int pid);

#endif
