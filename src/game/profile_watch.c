#include "game/profile_watch.h"

#include "app/xalloc.h"
#include "game/review/review.h"
#include "os/fs.h"

enum { LOOK_EVERY_MS = 250 };

/* What one look at the file found: its text, or why there is none. */
typedef struct reading {
    bool ok;
    buffer text;
} reading;

/* While a job is pending, only the worker uses this. */
typedef struct watched_file {
    char *path;
    char *first_form; /* the canonical form that was in use; NULL once the file has settled */
    bool has_looked, is_stream;
    reading last;
    bool last_is_new; /* it has not been compiled yet */
    bool changed;
    profile_change change;
} watched_file;

static reading read_file(const char *path)
{
    reading found = {0};
    pt_error error;
    if (os_is_stream(path))
        error_set(&error, "%s is no longer a regular file", path);
    else
        found.ok = os_read_file(path, INI_MAX_FILE, &found.text, &error);
    if (!found.ok) {
        buffer_truncate(&found.text, 0);
        buffer_puts(&found.text, error.text);
    }
    return found;
}

static bool same_reading(const reading *a, const reading *b)
{
    return a->ok == b->ok && a->text.size == b->text.size &&
           memcmp(buffer_text(&a->text), buffer_text(&b->text), a->text.size) == 0;
}

static void compile(const char *path, const reading *from, profile_change *out)
{
    ini_file file;
    if (!from->ok) {
        error_set(&out->error, "%s", buffer_text(&from->text));
        return;
    }
    if (!ini_read_text(path, buffer_text(&from->text), from->text.size, &file, &out->error))
        return;
    if ((out->profile = game_profile_compile(&file, &out->error)))
        review_game_profile(&file, &out->findings);
    ini_free(&file);
}

static void discard_change(watched_file *self)
{
    game_profile_free(self->change.profile);
    words_free(&self->change.findings);
    self->change = (profile_change){0};
    self->changed = false;
}

/* A text counts once two looks in a row have found it, so that half of a save is passed over. */
static void look(void *data)
{
    watched_file *self = data;
    self->is_stream = !self->has_looked && os_is_stream(self->path);
    reading found = read_file(self->path);
    bool is_same = self->has_looked && same_reading(&found, &self->last);
    buffer_free(&self->last.text);
    self->last = found;
    self->has_looked = true;
    self->changed = is_same && self->last_is_new;
    self->last_is_new = !is_same;
    if (!self->changed)
        return;
    compile(self->path, &found, &self->change);
    const game_profile *compiled = self->change.profile;
    if (self->first_form && compiled &&
        strcmp(self->first_form, buffer_text(&compiled->canonical)) == 0)
        discard_change(self);
    free(self->first_form);
    self->first_form = NULL;
}

static void release(void *data)
{
    watched_file *self = data;
    discard_change(self);
    buffer_free(&self->last.text);
    free(self->first_form);
    free(self->path);
    free(self);
}

void profile_watch_open(profile_watch *self, const char *name_or_path, const game_profile *loaded)
{
    *self = (profile_watch){0};
    if (!name_or_path || game_profile_is_built_in(name_or_path))
        return;
    self->file = xcalloc(1, sizeof *self->file);
    self->file->path = xstrdup(name_or_path);
    self->file->first_form = xstrdup(buffer_text(&loaded->canonical));
}

/* A look that is stuck on the disk is left to end by itself. */
void profile_watch_close(profile_watch *self)
{
    if (workqueue_is_busy(&self->queue)) {
        workqueue_abandon(&self->queue, release);
    } else if (self->file) {
        workqueue_close(&self->queue);
        release(self->file);
    }
    *self = (profile_watch){0};
}

bool profile_watch_update(profile_watch *self, uint64_t now_ms, profile_change *out)
{
    watched_file *looked = workqueue_collect(&self->queue);
    if (looked)
        self->next_ms = looked->is_stream ? UINT64_MAX : now_ms + LOOK_EVERY_MS;
    if (looked && looked->changed) {
        *out = looked->change;
        looked->change = (profile_change){0};
        return true;
    }
    if (!self->file || self->queue.pending || now_ms < self->next_ms)
        return false;
    *out = (profile_change){0};
    if (workqueue_submit(&self->queue, look, self->file, &out->error))
        return false;
    self->next_ms = UINT64_MAX;
    error_prefix(&out->error, "%s cannot be watched for changes: ", self->file->path);
    return true;
}
