#include "console/client/own_sessions.h"

#include <stdlib.h>

#include "app/xalloc.h"
#include "base/text.h"

static void read_folders(void *data)
{
    own_sessions *self = data;
    words names = {0};
    if (*self->only)
        xcheck_ok(words_add(&names, self->only));
    else
        names = local_names();
    for (size_t i = 0; i < names.count; i++) {
        local_session found;
        if (!local_find(names.items[i], &found))
            continue;
        text_copy(found.name, sizeof found.name, names.items[i]);
        *PUSH(self->items, self->count) = found;
    }
    words_free(&names);
}

void own_sessions_free(void *sessions)
{
    own_sessions *self = sessions;
    free(self->items);
    free(self);
}

bool own_sessions_read(workqueue *queue, const char *only, pt_error *error)
{
    own_sessions *self = xcalloc(1, sizeof *self);
    text_copy(self->only, sizeof self->only, only);
    if (workqueue_submit(queue, read_folders, self, error))
        return true;
    free(self);
    return false;
}

own_sessions *own_sessions_collect(workqueue *queue)
{
    own_sessions *self = workqueue_collect(queue);
    if (self)
        workqueue_abandon(queue, own_sessions_free); /* ends the idle thread */
    return self;
}
