#include "os/error.h"

#include <errno.h>
#include <string.h>

const char *os_last_error(void)
{
    return strerror(errno);
}
