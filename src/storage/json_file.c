#include "storage/json_file.h"

#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "os/fs.h"

enum { VERSION = 1, MAX_FILE = 16 << 20 };

#define ADVICE "it was left as it is: repair it, restore it or move it away"

bool json_file_damaged(const char *path, pt_error *error)
{
    return fail(error, "%s is damaged; " ADVICE, path);
}

static bool check_format(const char *path, const char *format, json_t *root, pt_error *error)
{
    const char *found;
    json_int_t version;
    if (json_unpack(root, "{s:s, s:I}", "format", &found, "version", &version) != 0 ||
        strcmp(found, format) != 0 || version < 1)
        return json_file_damaged(path, error);
    if (version <= VERSION)
        return true;
    return fail(error, "%s has format version %lld, from a later peertop; upgrade to open it", path,
                (long long)version);
}

json_t *json_file_read(const char *path, const char *format, pt_error *error)
{
    buffer text = {0};
    json_t *root = NULL;
    json_error_t syntax;
    if (os_read_file(path, MAX_FILE, &text, error) &&
        !(root = json_loadb(buffer_text(&text), text.size, JSON_REJECT_DUPLICATES, &syntax)))
        error_set(error, "%s is damaged at line %d; " ADVICE, path, MAX(syntax.line, 1));
    buffer_free(&text);
    if (!root || check_format(path, format, root, error))
        return root;
    json_decref(root);
    return NULL;
}

char *json_file_text(const char *format, json_t *content)
{
    json_t *root = json_pack("{s:s, s:i}", "format", format, "version", VERSION);
    char *body = json_object_update(root, content) == 0 ? json_dumps(root, JSON_INDENT(2)) : NULL;
    char *text = body ? text_format("%s\n", body) : NULL;
    free(body);
    json_decref(root);
    json_decref(content);
    return text;
}

bool json_file_write(const char *path, const char *format, json_t *content, bool replace,
                     pt_error *error)
{
    char *text = json_file_text(format, content);
    if (!text)
        return fail_memory(error);
    bool ok = (replace ? os_replace_file : os_create_file)(path, text, strlen(text), error);
    free(text);
    return ok;
}
