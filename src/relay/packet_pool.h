/* Serves ENet's small allocations from a free list. A crowded relay makes half a million a second,
 * in bursts too long for the C library's own cache. */
#ifndef RELAY_PACKET_POOL_H
#define RELAY_PACKET_POOL_H

/* Lasts for the rest of the process, in which only one thread may then use ENet. Under ASan it does
 * nothing, so that each allocation is still checked. */
void packet_pool_install(void);

#endif
