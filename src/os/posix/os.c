#include "os/os.h"

#include <fcntl.h>

void os_close_on_exec(int descriptor)
{
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
}
