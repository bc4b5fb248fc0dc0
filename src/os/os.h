/* The old single header, until every caller has moved to the ones that it includes. */
#ifndef OS_OS_H
#define OS_OS_H

#include "os/clock.h"
#include "os/env.h"
#include "os/error.h"
#include "os/file.h"
#include "os/fs.h"
#include "os/leftovers.h"
#include "os/user.h"

#endif
