/* What the system tells about other processes. */
#ifndef OS_INSPECT_H
#define OS_INSPECT_H

#include "peertop/types.h"

int os_own_pid(void);
/* The path of our own program, for the caller to free; NULL if it is unknown. */
char *os_own_program(void);
bool os_process_is_running(int pid);
/* Stores up to `capacity` of the process's children, or with `all` of its descendants. */
size_t os_process_children(int pid, bool all, int *found, size_t capacity);

typedef enum os_program_kind {
    OS_PROGRAM_ORDINARY, /* or unknown */
    OS_PROGRAM_STATIC,
    OS_PROGRAM_OTHER_WORD_SIZE,
    OS_PROGRAM_PRIVILEGED /* set-user-ID, set-group-ID or with file capabilities */
} os_program_kind;

enum { OS_PROGRAM_NAME_SIZE = 64 };

/* Whether the program that a process is running can load our libraries. Also gives its name. */
os_program_kind os_process_program(int pid, char name[OS_PROGRAM_NAME_SIZE]);
bool os_process_has_file(int pid, int descriptor, uint64_t inode);
/* Whether the UDP socket with that inode is open in any process. `pid` and `descriptor` say where
 * it was last seen. */
bool os_udp_socket_is_open(uint64_t inode, int pid, int descriptor);

#endif
