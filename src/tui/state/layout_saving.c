#include "tui/state/layout_saving.h"

#include <stdlib.h>
#include <string.h>

#include "config/iniedit.h"
#include "os/fs.h"
#include "os/path.h"
#include "tui/state/dashboard.h"
#include "tui/state/view_layout.h"

enum { FINISH_WAIT_MS = 2000 };

/* It shares no memory with the dashboard, because it may outlive it. */
typedef struct layout_save {
    char *path;
    layout_text *layouts;
    size_t count;
    buffer text; /* of the file */
    bool saved;
    pt_error error; /* once saved, a warning or "" */
} layout_save;

static bool edit_section(layout_save *self, const layout_text *layout)
{
    const char *section = buffer_text(&layout->section);
    char *kind = xstrndup(section, strcspn(section, " "));
    const char *name = section + strlen(kind) + (section[strlen(kind)] != '\0');
    bool ok = ini_edit(&self->text, self->path, kind, name, "columns",
                       buffer_text(&layout->columns), &self->error) &&
              ini_edit(&self->text, self->path, kind, name, "sort", buffer_text(&layout->sort),
                       &self->error);
    free(kind);
    return ok;
}

/* So that a save never leaves a file that stops every command. */
static bool check_result(layout_save *self)
{
    ini_file file;
    profile result;
    if (!ini_read_text(self->path, buffer_text(&self->text), self->text.size, &file, &self->error))
        return false;
    bool ok = profile_from(&file, &result, &self->error);
    profile_free(&result);
    return ok;
}

static bool make_folder(const char *path, pt_error *error)
{
    char *folder = xcheck(os_path_parent(path));
    bool ok = os_make_dirs(folder, error);
    free(folder);
    return ok;
}

/* `real` is where the path leads, so that a symbolic link is not replaced; NULL if nowhere. */
static bool write_layouts(layout_save *self, const char *real)
{
    if (os_is_stream(self->path))
        return fail(&self->error, "%s is not a regular file", self->path);
    if (!real && os_exists(self->path))
        return fail(&self->error, "%s is a link to a file that cannot be found", self->path);
    if (real ? !os_read_file(real, INI_MAX_FILE, &self->text, &self->error)
             : !make_folder(self->path, &self->error))
        return false;
    for (size_t i = 0; i < self->count; i++)
        if (!edit_section(self, &self->layouts[i]))
            return false;
    if (self->text.size > INI_MAX_FILE)
        return fail(&self->error, "%s would be over %d bytes", self->path, INI_MAX_FILE);
    if (!check_result(self))
        return false;
    return os_update_file(real ? real : self->path, self->text.data, self->text.size, &self->error);
}

static void run_save(void *data)
{
    layout_save *self = data;
    char *real = os_path_resolve(self->path);
    self->saved = write_layouts(self, real);
    free(real);
}

static void release_save(void *data)
{
    layout_save *self = data;
    for (size_t i = 0; i < self->count; i++)
        layout_text_free(&self->layouts[i]);
    free(self->layouts);
    buffer_free(&self->text);
    free(self->path);
    free(self);
}

static void add_layouts(layout_save *job, const view_state *table, bool is_open)
{
    for (size_t i = 0; i < view_layout_count(table); i++) {
        layout_text layout = view_layout_describe(table, i);
        if (layout.section.size && (layout.changed || (is_open && i == table->layout)))
            *PUSH(job->layouts, job->count) = layout;
        else
            layout_text_free(&layout);
    }
}

bool layout_saving_start(dashboard *self, pt_error *error)
{
    if (!self->reload.path)
        return fail(error, "there is no folder for a profile; set HOME, or use --profile");
    if (self->layout_save.pending)
        return fail(error, "the last one is still being written");
    layout_save *job = xcalloc(1, sizeof *job);
    job->path = xstrdup(self->reload.path);
    for (size_t i = 0; i < self->view_count; i++)
        add_layouts(job, &self->views[i], i == self->current);
    bool ok = job->count > 0 ? workqueue_submit(&self->layout_save, run_save, job, error)
                             : fail(error, "this view has no layout, and no other has changed");
    if (ok)
        dashboard_message(self, TONE_WARNING, "Saving the layout...");
    else
        release_save(job);
    return ok;
}

static void report_saved(dashboard *self, const layout_save *job)
{
    buffer sections = {0};
    for (size_t i = 0; i < job->count; i++) {
        buffer_separate(&sections, ", ");
        buffer_printf(&sections, "[%s]", buffer_text(&job->layouts[i].section));
    }
    dashboard_message(self, *job->error.text ? TONE_WARNING : TONE_GOOD, "Saved %s in %s%s%s",
                      text_from(&sections).text, job->path, *job->error.text ? ": " : "",
                      job->error.text);
}

/* The saved text is applied here, so that the watch finds nothing new to report. */
void layout_saving_update(dashboard *self)
{
    layout_save *job = workqueue_collect(&self->layout_save);
    if (!job)
        return;
    if (job->saved) {
        reloading_apply(self, &job->text, NULL);
        report_saved(self, job);
    } else {
        dashboard_message(self, TONE_BAD, "save-layout: %s",
                          reloading_shorten(&self->reload, job->error.text));
    }
    self->changed = true;
    release_save(job);
}

bool layout_saving_finish(workqueue *queue, pt_error *error)
{
    bool ok = workqueue_wait(queue, FINISH_WAIT_MS);
    layout_save *job = workqueue_collect(queue);
    if (job) {
        ok = job->saved ? true : fail(error, "save-layout: %s", job->error.text);
        release_save(job);
    } else if (!ok) {
        error_set(error, "the layout was still being written, so it may not be saved");
    }
    workqueue_abandon(queue, release_save);
    return ok;
}
