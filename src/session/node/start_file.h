/* The [start] section of an INI file, which chooses a node's mode for an unattended start. */
#ifndef SESSION_START_FILE_H
#define SESSION_START_FILE_H

#include "base/buffer.h"
#include "profile/inifile.h"

/* Appends what it understood, in the one form that `peertop check` prints. */
bool modes_config_check(const ini_file *file, buffer *canonical, pt_error *error);

#endif
