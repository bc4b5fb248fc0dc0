/* The parts of INI syntax that inih does not handle: encodings, line ends, comments and quotes. */
#ifndef CONFIG_INILINE_H
#define CONFIG_INILINE_H

#include "base/buffer.h"

/* Fails unless the bytes are UTF-8 text. The error names the likely encoding. */
bool ini_check_encoding(const char *path, const char *text, size_t size, pt_error *error);
/* Copies the next line into `line`, trimmed and with every blank outside quotes turned into a
 * space, and advances `text` past it. Returns the line's length in the file. */
size_t ini_take_line(const char **text, size_t *size, buffer *line);
/* Whether inih reads this trimmed line correctly: it has no comment or quote, and is all ASCII,
 * since inih trims by the locale's isspace(). */
bool ini_line_is_plain(const char *line);
/* Appends a value without its comment or outer quotes. False if a double quote is not closed. */
bool ini_unwrap_value(const char *raw, buffer *out, bool *quoted);
/* Appends "key = value\n", quoting the value if it would not otherwise read back the same. */
void ini_write_entry(buffer *out, const char *key, const char *value);

#endif
