/* Changes keys of an INI file's text, and leaves every other byte as the user wrote it. */
#ifndef CONFIG_INIEDIT_H
#define CONFIG_INIEDIT_H

#include "base/buffer.h"

/* Sets a key of [kind name], adding the key or the section if it is missing. A comment after the
 * old value is kept. `path` is used only in error messages. */
bool ini_edit(buffer *text, const char *path, const char *kind, const char *name, const char *key,
              const char *value, pt_error *error);

#endif
