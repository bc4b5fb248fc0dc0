#include "net/dns.h"

#include <netdb.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/util.h"
#include "net/endpoint.h"

struct dns_lookup {
    atomic_int holders; /* the caller and the thread; the last to let go frees it */
    atomic_bool done;
    char text[HOST_SIZE + sizeof "tcp://:65535"];
    enet_uint32 preferred; /* a host, or 0 */
    bool found;
    char address[ADDRESS_SIZE];
    pt_error error;
};

static bool has_preferred(const dns_lookup *self)
{
    char host[HOST_SIZE];
    uint16_t port;
    struct addrinfo *all;
    const struct addrinfo hints = {.ai_family = AF_INET, .ai_socktype = SOCK_DGRAM};
    if (!address_split(self->text, host, &port, NULL) || getaddrinfo(host, NULL, &hints, &all) != 0)
        return false;
    bool listed = false;
    for (const struct addrinfo *one = all; one; one = one->ai_next) {
        struct sockaddr_in address;
        memcpy(&address, one->ai_addr, sizeof address);
        listed |= address.sin_addr.s_addr == self->preferred;
    }
    freeaddrinfo(all);
    return listed;
}

static void *resolve(void *user)
{
    dns_lookup *self = user;
    endpoint stream;
    ENetAddress enet;
    if (endpoint_has_scheme(self->text, "tcp")) {
        if ((self->found = endpoint_resolve(self->text, &stream, &self->error)))
            endpoint_format(&stream, self->address);
    } else if ((self->found = address_resolve(self->text, &enet, &self->error))) {
        if (self->preferred && enet.host != self->preferred && has_preferred(self))
            enet.host = self->preferred;
        address_format(&enet, self->address);
    }
    self->done = true;
    dns_release(self);
    return NULL;
}

/* The thread takes no signals, which are meant to wake the caller's loop. Returns an errno. */
static int start_thread(dns_lookup *self)
{
    sigset_t all;
    sigset_t before;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int cause = pthread_create(&thread, NULL, resolve, self);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (cause == 0)
        pthread_detach(thread);
    return cause;
}

dns_lookup *dns_start(const char *text, pt_error *error)
{
    return dns_start_preferring(text, NULL, error);
}

dns_lookup *dns_start_preferring(const char *text, const ENetAddress *preferred, pt_error *error)
{
    dns_lookup *self = calloc(1, sizeof *self);
    if (!self) {
        error_set(error, "out of memory");
        return NULL;
    }
    self->holders = 2;
    self->preferred = preferred ? preferred->host : 0;
    text_copy(self->text, sizeof self->text, text);
    int cause = start_thread(self);
    if (cause == 0)
        return self;
    error_set(error, "cannot look up %s: %s", text, strerror(cause));
    free(self);
    return NULL;
}

bool dns_done(const dns_lookup *self)
{
    return self->done;
}

bool dns_result(const dns_lookup *self, char out[ADDRESS_SIZE], pt_error *error)
{
    if (self->found)
        text_copy(out, ADDRESS_SIZE, self->address);
    return self->found || fail(error, "%s", self->error.text);
}

void dns_release(dns_lookup *self)
{
    if (self && --self->holders == 0)
        free(self);
}
