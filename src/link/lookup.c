#include "link/lookup.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/util.h"
#include "link/endpoint.h"

struct lookup {
    atomic_int holders; /* the caller and the thread; the last to let go frees it */
    atomic_bool done;
    char text[HOST_SIZE + sizeof "tcp://:65535"];
    bool found;
    char address[ADDRESS_SIZE];
    pt_error error;
};

static void *resolve(void *user)
{
    lookup *self = user;
    endpoint stream;
    ENetAddress enet;
    if (endpoint_has_scheme(self->text, "tcp")) {
        if ((self->found = endpoint_resolve(self->text, &stream, &self->error)))
            endpoint_format(&stream, self->address);
    } else if ((self->found = address_resolve(self->text, &enet, &self->error))) {
        address_format(&enet, self->address);
    }
    self->done = true;
    lookup_release(self);
    return NULL;
}

/* The thread takes no signals, which are meant to wake the caller's loop. Returns an errno. */
static int start_thread(lookup *self)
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

lookup *lookup_start(const char *text, pt_error *error)
{
    lookup *self = calloc(1, sizeof *self);
    if (!self) {
        error_set(error, "out of memory");
        return NULL;
    }
    self->holders = 2;
    text_copy(self->text, sizeof self->text, text);
    int cause = start_thread(self);
    if (cause == 0)
        return self;
    error_set(error, "cannot look up %s: %s", text, strerror(cause));
    free(self);
    return NULL;
}

bool lookup_done(const lookup *self)
{
    return self->done;
}

bool lookup_result(const lookup *self, char out[ADDRESS_SIZE], pt_error *error)
{
    if (self->found)
        text_copy(out, ADDRESS_SIZE, self->address);
    return self->found || fail(error, "%s", self->error.text);
}

void lookup_release(lookup *self)
{
    if (self && --self->holders == 0)
        free(self);
}
