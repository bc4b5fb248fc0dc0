#include "coop/host_token.h"

#include <ctype.h>

#include "app/xalloc.h"
#include "os/fs.h"

enum { LONGEST_FILE = 4096, LONGEST_TOKEN = 128 };

static bool take_token(const char *path, const buffer *text, char **out, pt_error *error)
{
    const char *start = buffer_text(text);
    const char *end = start + text->size;
    while (start < end && isspace((unsigned char)*start))
        start++;
    while (start < end && isspace((unsigned char)end[-1]))
        end--;
    size_t size = 0;
    while (start + size < end && start[size] >= ' ' && start[size] <= '~')
        size++;
    if (size == 0 || size > LONGEST_TOKEN || start + size < end)
        return fail(error, "%s must hold one line of 1 to %d ASCII characters", path,
                    LONGEST_TOKEN);
    *out = xstrndup(start, size);
    return true;
}

bool host_token_read(const char *path, char **out, pt_error *error)
{
    *out = NULL;
    if (!path)
        return true;
    buffer text = {0};
    bool ok = os_read_file(path, LONGEST_FILE, &text, error);
    if (ok)
        ok = take_token(path, &text, out, error);
    buffer_free(&text);
    if (!ok)
        error_prefix(error, "the host token: ");
    return ok;
}
