#include "config/builtin.h"

#include <string.h>

bool builtin_read(const char *name, ini_file *out, pt_error *error)
{
    for (const builtin_file *file = builtin_files; file->name; file++)
        if (strcmp(file->name, name) == 0)
            return ini_read_text(name, (const char *)file->text, file->size, out, error);
    *out = (ini_file){0};
    return fail(error, "%s is not built in", name);
}
