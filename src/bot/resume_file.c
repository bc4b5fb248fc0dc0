#include "bot/resume.h"

#include <stdlib.h>
#include <string.h>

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
    char *prefix = xcheck(text_format("%s.", os_path_name(path)));
    os_remove_leftovers(folder, prefix);
    free(prefix);
    free(folder);
}

bool resume_open(resume_book *book, const char *path, pt_error *error)
{
    *book = (resume_book){.path = path};
    if (!path)
        return true;
    remove_leftovers(path);
    if (!os_exists(path)) {
        book->tokens = xcheck(json_object());
        return true;
    }
    json_t *root = json_file_read(path, FORMAT, error);
    if (!root)
        return false;
    book->tokens = json_incref(json_object_get(root, "tokens"));
    json_decref(root);
    return json_is_object(book->tokens) || json_file_damaged(path, error);
}

void resume_close(resume_book *book)
{
    workqueue_close(&book->writer);
    json_decref(book->tokens);
    *book = (resume_book){0};
}

const char *resume_token_of(const resume_book *book, const char *name)
{
    char key[PT_MAX_TEXT + 1];
    text_copy(key, sizeof key, name);
    return json_string_value(json_object_get(book->tokens, key));
}

void resume_keep(resume_book *book, const char *name, const char *token)
{
    char key[PT_MAX_TEXT + 1];
    text_copy(key, sizeof key, name);
    book->changed |= json_object_set_new(book->tokens, key, json_string(token)) == 0;
}

static void write_copy(void *user)
{
    resume_book *book = user;
    book->saved = json_file_write(book->path, FORMAT, json_pack("{s:o}", "tokens", book->copy),
                                  true, &book->trouble);
}

static bool start_write(resume_book *book, pt_error *error)
{
    book->changed = false;
    book->copy = xcheck(json_deep_copy(book->tokens));
    if (workqueue_submit(&book->writer, write_copy, book, NULL))
        return true;
    json_decref(book->copy);
    return fail(error, "cannot start a thread to write %s", book->path);
}

bool resume_save(resume_book *book, bool wait, pt_error *error)
{
    if (!book->writer.pending && book->changed && !start_write(book, error))
        return false;
    if (wait)
        workqueue_wait(&book->writer, OS_FOREVER);
    if (!workqueue_collect(&book->writer))
        return true;
    return book->saved || fail(error, "%s", book->trouble.text);
}

bool resume_is_idle(const resume_book *book)
{
    return !book->writer.pending && !book->changed;
}
