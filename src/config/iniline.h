/* The parts of INI text that inih leaves to us: encodings, line ends, comments and quotes. */
#ifndef CONFIG_INILINE_H
#define CONFIG_INILINE_H

#include "base/buffer.h"

/* False unless a file's bytes are UTF-8 text; the error names the encoding that it may have. */
bool ini_check_encoding(const char *path, const char **text, size_t *size, pt_error *error);
/* Moves the next line into `line`, trimmed, with no-break spaces made plain. Returns its length in
 * the file. */
size_t ini_take_line(const char **text, size_t *size, buffer *line);
/* Whether inih reads this trimmed line correctly: it has no comment or quote, and is all ASCII,
 * since inih trims by the locale's isspace(). */
bool ini_line_is_plain(const char *line);
/* Appends what a raw value means. False if a double quote is not closed. */
bool ini_unwrap_value(const char *raw, buffer *out, bool *quoted);
/* Appends "key = value\n", quoted if that is what it takes to read it back. */
void ini_write_entry(buffer *out, const char *key, const char *value);

#endif
