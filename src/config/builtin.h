/* The files of ini/, which the build embeds in the program. */
#ifndef CONFIG_BUILTIN_H
#define CONFIG_BUILTIN_H

#include "config/inifile.h"

typedef struct builtin_file {
    const char *name; /* its path under ini/ */
    const unsigned char *text;
    size_t size;
} builtin_file;

/* Ends with a row that has no name. */
extern const builtin_file builtin_files[];

bool builtin_read(const char *name, ini_file *out, pt_error *error);

#endif
