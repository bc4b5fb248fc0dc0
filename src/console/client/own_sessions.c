#include "console/client/own_sessions.h"

#include <stdlib.h>

#include "app/xalloc.h"
#include "base/text.h"

static void read_one(own_sessions *self, const char *name)
{
    local_session found;
    if (!local_find(name, &found))
        return;
    text_copy(found.name, sizeof found.name, name);
    *PUSH(self->items, self->count) = found;
}

static void read_folders(void *data)
{
    own_sessions *self = data;
    if (*self->only) {
        read_one(self, self->only);
        return;
    }
    words names = local_names();
    for (size_t i = 0; i < names.count; i++)
        read_one(self, names.items[i]);
    words_free(&names);
}

static void release(void *data)
{
    free(((own_sessions *)data)->items);
    free(data);
}

task *own_sessions_read(const char *only, pt_error *error)
{
    own_sessions *self = xcheck(calloc(1, sizeof *self));
    text_copy(self->only, sizeof self->only, only);
    return task_start(read_folders, release, self, error);
}
