/* For `peertop check`: finds lines of a valid profile that may never take effect. */
#ifndef CONSOLE_COMMANDS_PROFILE_REVIEW_H
#define CONSOLE_COMMANDS_PROFILE_REVIEW_H

#include "base/words.h"
#include "console/profile/profile.h"

/* Adds a "path:line: warning: ..." for each doubtful name. Fails if an alert can never fire. */
bool profile_review(const profile *self, words *warnings, pt_error *error);

#endif
