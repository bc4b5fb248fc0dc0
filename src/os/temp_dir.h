/* Temporary folders. */
#ifndef OS_TEMP_DIR_H
#define OS_TEMP_DIR_H

#include "peertop/types.h"

/* Creates a private folder whose name starts with `prefix`. The caller frees the path, which is
 * NULL on failure. */
char *os_temp_dir_create(const char *prefix, pt_error *error);
/* Removes the folder and everything in it. */
void os_temp_dir_remove(const char *path);

#endif
