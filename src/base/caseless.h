/* The old place of os/caseless.h, until every caller has moved. */
#ifndef BASE_CASELESS_H
#define BASE_CASELESS_H

#include "os/caseless.h"

#endif
