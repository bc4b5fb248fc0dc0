#include "session/server/accounts/account_file.h"

#include <stdlib.h>

#include "base/util.h"
#include "os/os.h"
#include "storage/json_file.h"

static const char format[] = "peertop accounts";

struct account_file {
    char *path;
    int lock;
    os_worker *worker;
    json_t *changes; /* the caller's: not yet handed over */
    bool behind;     /* the last write failed */
    /* Under the worker's lock. */
    bool working, ended, closing;
    /* The thread's alone while it is working. */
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

static void write_batch(account_file *self)
{
    self->saved =
        merge(self->entries, self->batch)
            ? json_file_write(self->path, format, json_pack("{s:O}", "accounts", self->entries),
                              true, &self->error)
            : fail_memory(&self->error);
    json_object_clear(self->batch);
}

static void run(os_worker *worker, void *user)
{
    account_file *self = user;
    os_worker_lock(worker);
    while (self->working || !self->closing) {
        if (!self->working) {
            os_worker_wait(worker);
            continue;
        }
        os_worker_unlock(worker);
        write_batch(self);
        os_worker_lock(worker);
        self->working = false;
        self->ended = true;
    }
    os_worker_unlock(worker);
}

static bool lock_folder(account_file *self, const char *folder, pt_error *error)
{
    char *path = text_format("%s/accounts.lock", folder);
    if (!path)
        return fail_memory(error);
    self->lock = os_lock(path, error);
    free(path);
    if (self->lock == OS_LOCK_BUSY)
        return fail(error, "another session is using the accounts in %s", folder);
    return self->lock >= 0;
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

account_file *account_file_open(const char *folder, json_t **entries, pt_error *error)
{
    account_file *self = malloc(sizeof *self);
    if (self)
        *self = (account_file){.path = text_format("%s/accounts.json", folder),
                               .lock = OS_LOCK_FAILED,
                               .saved = true,
                               .changes = json_object(),
                               .batch = json_object()};
    bool ok = ((self && self->path && self->changes && self->batch) || fail_memory(error)) &&
              lock_folder(self, folder, error) && load(self, error) &&
              ((self->worker = os_worker_start(run, self)) ||
               fail(error, "cannot start a thread for the accounts")) &&
              ((*entries = json_deep_copy(self->entries)) || fail_memory(error));
    if (ok)
        return self;
    account_file_close(self, NULL);
    return NULL;
}

static void finish(account_file *self)
{
    os_worker_lock(self->worker);
    self->closing = true;
    os_worker_wake(self->worker);
    os_worker_unlock(self->worker);
    os_worker_join(self->worker);
    if (json_object_size(self->changes) || !self->saved) {
        json_object_update(self->batch, self->changes);
        write_batch(self);
    }
}

bool account_file_close(account_file *self, pt_error *error)
{
    if (!self)
        return true;
    if (self->worker)
        finish(self);
    bool saved = self->saved || fail(error, "%s", self->error.text);
    os_unlock(self->lock);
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

bool account_file_write(account_file *self)
{
    if (!json_object_size(self->changes) && !self->behind)
        return false;
    os_worker_lock(self->worker);
    bool idle = !self->working && !self->ended;
    if (idle) {
        json_t *empty = self->batch;
        self->batch = self->changes;
        self->changes = empty;
        self->working = true;
        os_worker_wake(self->worker);
    }
    os_worker_unlock(self->worker);
    return idle;
}

bool account_file_collect(account_file *self, bool *saved, pt_error *error)
{
    os_worker_lock(self->worker);
    bool ended = self->ended;
    self->ended = false;
    os_worker_unlock(self->worker);
    if (ended) {
        *error = self->error;
        *saved = self->saved;
        self->behind = !self->saved;
    }
    return ended;
}

bool account_file_working(account_file *self)
{
    os_worker_lock(self->worker);
    bool working = self->working;
    os_worker_unlock(self->worker);
    return working;
}
