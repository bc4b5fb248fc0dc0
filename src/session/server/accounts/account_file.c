#include "session/server/accounts/account_file.h"

#include <stdlib.h>

#include "base/util.h"
#include "os/fs.h"
#include "storage/json_file.h"

enum { LAST_TRIES = 2 }; /* on closing, after which nobody can try again */

static const char format[] = "peertop accounts";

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
    json_object_clear(batch);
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
}

static bool has_unsaved(const account_file *self)
{
    return json_object_size(self->changes) || json_object_size(self->batch) || !self->saved;
}

static bool fill_batch(account_file *self)
{
    if (json_object_update(self->batch, self->changes) != 0)
        return false;
    json_object_clear(self->changes);
    return true;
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
    json_t *root = json_file_read(self->path, format, error);
    if (!root)
        return false;
    json_decref(self->entries);
    self->entries = json_incref(json_object_get(root, "accounts"));
    json_decref(root);
    if (!json_is_object(self->entries))
        return json_file_damaged(self->path, error);
    return true;
}

bool account_file_open(account_file *self, const char *folder, pt_error *error)
{
    *self = (account_file){.path = text_format("%s/accounts.json", folder),
                           .saved = true,
                           .changes = json_object(),
                           .batch = json_object(),
                           .entries = json_object()};
    if (!self->path || !self->changes || !self->batch || !self->entries)
        return fail_memory(error);
    if (!lock_folder(self, folder, error) || (os_exists(self->path) && !load(self, error)))
        return false;
    if (!workqueue_start(&self->writer, NULL))
        return fail(error, "cannot start a thread for the accounts");
    return true;
}

bool account_file_close(account_file *self, pt_error *error)
{
    workqueue_close(&self->writer);
    for (int i = 0; i < LAST_TRIES && has_unsaved(self); i++) {
        if (fill_batch(self))
            write_batch(self);
        else
            self->saved = fail_memory(&self->error);
    }
    if (!self->saved)
        error_set(error, "%s", self->error.text);
    os_file_close(self->lock);
    json_decref(self->entries);
    json_decref(self->changes);
    json_decref(self->batch);
    free(self->path);
    return self->saved;
}

bool account_file_write(account_file *self)
{
    if (self->writer.pending || !has_unsaved(self) || !fill_batch(self))
        return false;
    return workqueue_submit(&self->writer, write_batch, self, NULL);
}
