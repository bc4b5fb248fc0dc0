/* The user who runs this process, and the owners of files. */
#ifndef OS_USER_H
#define OS_USER_H

#include "peertop/types.h"

enum { OS_USER_SIZE = 64 };

/* Writes the login name, or "owner" if the user has none. */
void os_user_name(char *out, size_t capacity);
/* Returns true, and the owner's name, if the path belongs to another user. A path that root owns
 * and lets us use, such as a container's volume, does not count. */
bool os_other_owner(const char *path, char name[OS_USER_SIZE]);

#endif
