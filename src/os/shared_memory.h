/* Memory that is shared with the programs that we start, and that outlives us while they run. */
#ifndef OS_SHARED_MEMORY_H
#define OS_SHARED_MEMORY_H

#include "peertop/types.h"

/* One process at a time can have it open. Its size is sealed, so nobody can make a mapping fault.
 */
typedef struct os_shared_memory {
    void *data; /* NULL if it is not open */
    size_t size;
    int inherited; /* the descriptor that our children get, or -1 */
    int lock;
    uint64_t inode;
} os_shared_memory;

bool os_shared_memory_create(os_shared_memory *self, const char *name, size_t size,
                             pt_error *error);

typedef enum os_shared_result {
    OS_SHARED_OPEN,
    OS_SHARED_NONE,
    OS_SHARED_CLOSED, /* the process has it mapped, but has closed its descriptor */
    OS_SHARED_OTHER_USER,
    OS_SHARED_IN_USE,
    OS_SHARED_OTHER_SIZE,
    OS_SHARED_FAILED
} os_shared_result;

/* Opens the memory of that name that a process holds. Only OS_SHARED_FAILED sets the error. */
os_shared_result os_shared_memory_find(os_shared_memory *self, int pid, const char *name,
                                       size_t size, pt_error *error);
void os_shared_memory_close(os_shared_memory *self);

#endif
