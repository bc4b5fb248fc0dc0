/* Carries out peertop's requests, on the server's own thread and inside its receive call. */
#ifndef SHIM_REQUESTS_H
#define SHIM_REQUESTS_H

#include <sys/socket.h>

#include "shim/sockets.h"

typedef struct receive_call {
    int descriptor, socket;
    struct msghdr *message;
    const void *caller; /* the code that called us */
    ssize_t (*send)(int descriptor, const struct msghdr *message,
                    int flags); /* the real sendmsg() */
} receive_call;

/* Returns the size of a datagram that it has put in the message, or -1 if there is none. */
ssize_t requests_serve(const receive_call *call);

#endif
