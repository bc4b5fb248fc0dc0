#include "app/xalloc.h"

#include <stdio.h>

void out_of_memory(void)
{
    fputs("peertop: out of memory\n", stderr);
    abort();
}
