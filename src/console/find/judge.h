/* Decides which changes to a scan's mirror are matches, and describes them. Only for scan.c. */
#ifndef CONSOLE_FIND_JUDGE_H
#define CONSOLE_FIND_JUDGE_H

#include "console/find/scan.h"

/* Applies a message to the mirror. */
void judge_message(scan *self, message *in);
/* Call when the current moment is complete, with the time of the next. */
void judge_moment(scan *self, int64_t next_ms);
void judge_forget_rows(scan *self);

#endif
