/* The old place of os/log.h, until every caller has moved. */
#ifndef BASE_LOG_H
#define BASE_LOG_H

#include "os/log.h"

#endif
