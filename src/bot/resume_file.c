#include "bot/resume_file.h"

#include <stdlib.h>

#include "app/xalloc.h"
#include "base/text.h"
#include "os/fs.h"
#include "os/leftovers.h"
#include "os/path.h"
#include "storage/json_file.h"

#define FORMAT "peertop-resume-tokens"

static void remove_leftovers(const char *path)
{
    char *folder = xcheck(os_path_parent(path));
    char *prefix = xformat("%s.", os_path_name(path));
    os_remove_leftovers(folder, prefix);
    free(prefix);
    free(folder);
}

bool resume_file_open(resume_file *self, const char *path, pt_error *error)
{
    *self = (resume_file){.path = path};
    if (!path)
        return true;
    remove_leftovers(path);
    if (!os_exists(path)) {
        self->tokens = xcheck(json_object());
        return true;
    }
    json_t *root = json_file_read(path, FORMAT, error);
    if (!root)
        return false;
    self->tokens = json_incref(json_object_get(root, "tokens"));
    json_decref(root);
    if (!json_is_object(self->tokens))
        return json_file_damaged(path, error);
    return true;
}

void resume_file_close(resume_file *self)
{
    workqueue_close(&self->writer);
    json_decref(self->tokens);
    *self = (resume_file){0};
}

const char *resume_file_get(const resume_file *self, const char *name)
{
    char key[PT_MAX_TEXT + 1];
    text_copy(key, sizeof key, name);
    return json_string_value(json_object_get(self->tokens, key));
}

void resume_file_set(resume_file *self, const char *name, const char *token)
{
    char key[PT_MAX_TEXT + 1];
    text_copy(key, sizeof key, name);
    self->changed |= json_object_set_new(self->tokens, key, json_string(token)) == 0;
}

static void write_copy(void *user)
{
    resume_file *self = user;
    self->saved = json_file_write(self->path, FORMAT, json_pack("{s:o}", "tokens", self->copy),
                                  true, &self->write_error);
}

bool resume_file_save(resume_file *self, bool wait, pt_error *error)
{
    if (!self->writer.pending && self->changed) {
        self->changed = false;
        self->copy = xcheck(json_deep_copy(self->tokens));
        if (!workqueue_submit(&self->writer, write_copy, self, NULL)) {
            json_decref(self->copy);
            return fail(error, "cannot start a thread to write %s", self->path);
        }
    }
    if (wait)
        workqueue_wait(&self->writer, OS_FOREVER);
    if (workqueue_collect(&self->writer) && !self->saved)
        return fail(error, "%s", self->write_error.text);
    return true;
}

bool resume_file_is_idle(const resume_file *self)
{
    return !self->writer.pending && !self->changed;
}
