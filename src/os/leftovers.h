/* Removes the temporary files left by a process that was killed during an atomic write. */
#ifndef OS_LEFTOVERS_H
#define OS_LEFTOVERS_H

/* Looks only at the files in `folder` whose names start with `prefix`. */
void os_remove_leftovers(const char *folder, const char *prefix);

#endif
