/* Explains why a wrapped server shows no players, and says what to use instead. */
#ifndef WRAP_DIAGNOSIS_H
#define WRAP_DIAGNOSIS_H

#include "wrap/state.h"

/* Call it once a second. `pid` is the server's first process, or else our own. */
void diagnosis_update(wrap *self, int pid);
void diagnosis_at_exit(wrap *self);

#endif
