/* Letter case in every script, whatever the locale. */
#ifndef SESSION_ACCOUNT_CASE_H
#define SESSION_ACCOUNT_CASE_H

#include <stdint.h>

/* Gives the one letter that stands for all cases of this one. It may take more bytes. */
uint32_t account_case_fold(uint32_t point);

#endif
