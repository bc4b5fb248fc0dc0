#include "session/server/accounts/account_file.h"

#include <stdlib.h>

#include "base/util.h"
#include "os/file.h"
#include "os/fs.h"
#include "os/workqueue.h"
#include "storage/json_file.h"

static const char format[] = "peertop accounts";

struct account_file {
    char *path;
    os_file *lock;
    workqueue writer;
    json_t *changes; /* not yet handed to the writer */
    bool behind;     /* the last write failed */
    /* Only the writer uses these while a write is running. */
    json_t *entries, *batch;
    bool saved;
    pt_error error; /* if saved, "" or a warning */
};

static bool merge(json_t *entries, json_t *batch)
{
    const char *name;
    json_t *entry;
    json_object_foreach (batch, name, entry) {
        if (json_is_null(entry))
            json_object_del(entries, name);
        else if (json_object_set(entries, name, entry) != 0)
            return false;
    }
    return true;
}

static void write_batch(void *data)
{
    account_file *self = data;
    self->saved =
        merge(self->entries, self->batch)
            ? json_file_write(self->path, format, json_pack("{s:O}", "accounts", self->entries),
                              true, &self->error)
            : fail_memory(&self->error);
    json_object_clear(self->batch);
}

static bool lock_folder(account_file *self, const char *folder, pt_error *error)
{
    char *path = text_format("%s/accounts.lock", folder);
    if (!path)
        return fail_memory(error);
    os_open_result result = os_file_lock(path, &self->lock, error);
    free(path);
    if (result == OS_OPEN_LOCKED)
        return fail(error, "another session is using the accounts in %s", folder);
    return result == OS_OPEN_OK;
}

static bool load(account_file *self, pt_error *error)
{
    if (!os_exists(self->path))
        return (self->entries = json_object()) || fail_memory(error);
    json_t *root = json_file_read(self->path, format, error);
    if (!root)
        return false;
    self->entries = json_incref(json_object_get(root, "accounts"));
    json_decref(root);
    return json_is_object(self->entries) || json_file_damaged(self->path, error);
}

static bool set_up(account_file *self, const char *folder, json_t **entries, pt_error *error)
{
    if (!self->path || !self->changes || !self->batch)
        return fail_memory(error);
    if (!lock_folder(self, folder, error) || !load(self, error))
        return false;
    if (!workqueue_start(&self->writer, NULL))
        return fail(error, "cannot start a thread for the accounts");
    *entries = json_deep_copy(self->entries);
    return *entries || fail_memory(error);
}

account_file *account_file_open(const char *folder, json_t **entries, pt_error *error)
{
    account_file *self = malloc(sizeof *self);
    if (!self) {
        error_set(error, "out of memory");
        return NULL;
    }
    *self = (account_file){.path = text_format("%s/accounts.json", folder),
                           .saved = true,
                           .changes = json_object(),
                           .batch = json_object()};
    if (set_up(self, folder, entries, error))
        return self;
    account_file_close(self, NULL);
    return NULL;
}

bool account_file_close(account_file *self, pt_error *error)
{
    if (!self)
        return true;
    workqueue_close(&self->writer);
    if (json_object_size(self->changes) || !self->saved) {
        json_object_update(self->batch, self->changes);
        write_batch(self);
    }
    bool saved = self->saved || fail(error, "%s", self->error.text);
    os_file_close(self->lock);
    json_decref(self->entries);
    json_decref(self->changes);
    json_decref(self->batch);
    free(self->path);
    free(self);
    return saved;
}

const char *account_file_path(const account_file *self)
{
    return self->path;
}

bool account_file_put(account_file *self, const char *name, json_t *entry)
{
    return json_object_set_new(self->changes, name, entry) == 0;
}

static void swap_tables(account_file *self)
{
    json_t *batch = self->batch;
    self->batch = self->changes;
    self->changes = batch;
}

bool account_file_write(account_file *self)
{
    if (self->writer.pending || (!json_object_size(self->changes) && !self->behind))
        return false;
    swap_tables(self);
    if (workqueue_submit(&self->writer, write_batch, self, NULL))
        return true;
    swap_tables(self); /* the next call tries again */
    return false;
}

bool account_file_collect(account_file *self, bool *saved, pt_error *error)
{
    if (!workqueue_collect(&self->writer))
        return false;
    *error = self->error;
    *saved = self->saved;
    self->behind = !self->saved;
    return true;
}

bool account_file_working(account_file *self)
{
    return workqueue_is_busy(&self->writer);
}
