/* The one place where untrusted text is made safe for a terminal or a log. Which characters are
 * combining marks depends on the locale. */
#ifndef OS_SAFE_TEXT_H
#define OS_SAFE_TEXT_H

#include "base/buffer.h"

/* Appends text, writing each character that a terminal would act on or not show as an escape such
 * as \n, \x1b or \u202e. That includes a Unicode blank at the edge of a word, and a combining mark
 * with no base character. With `ascii`, it also escapes everything outside ASCII. */
void text_append_safe(buffer *out, const char *text, bool ascii);
/* Appends a name, in quotes if it is empty or starts or ends with a space. If it is all spaces,
 * they are written as escapes. Nothing else is escaped. */
void text_append_name(buffer *out, const char *name);

#endif
