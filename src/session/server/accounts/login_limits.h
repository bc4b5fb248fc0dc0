/* How often secrets may be checked or guessed, and names claimed. */
#ifndef SESSION_SERVER_ACCOUNTS_LOGIN_LIMITS_H
#define SESSION_SERVER_ACCOUNTS_LOGIN_LIMITS_H

#include "base/ratelimit.h"
#include "net/transport.h"

enum { LOGIN_LIMITS_ORIGINS = 1024 };

/* Where a login comes from: an IPv4 address, or the first half of an IPv6 one. */
typedef struct login_origin {
    char text[LINK_ADDRESS_SIZE];
    bool loopback;
} login_origin;

/* What one account allows. The reserve is for origins that have not guessed wrong lately, so that
 * a few guessers cannot use up the owner's turn. */
typedef struct account_limits {
    ratelimit guesses, reserve;
    char last_origin[LINK_ADDRESS_SIZE]; /* the origin of its last login, which it never holds up */
} account_limits;

/* Zeroed, it is empty. When it is full, it forgets the origin that has been quiet longest. */
typedef struct login_limits {
    struct origin_record {
        char text[LINK_ADDRESS_SIZE];
        ratelimit guesses, claims, hashes;
        uint64_t used_ms, suspect_until_ms;
    } origins[LOGIN_LIMITS_ORIGINS];
    size_t count;
    ratelimit claims;
} login_limits;

login_origin login_limits_origin(const link_conn *conn);
/* Each gives the time until the next may be tried; 0 is now. */
uint64_t login_limits_guess_wait(login_limits *self, const login_origin *from,
                                 const account_limits *limits, uint64_t now_ms);
uint64_t login_limits_claim_wait(login_limits *self, const login_origin *from, uint64_t now_ms);
uint64_t login_limits_hash_wait(login_limits *self, const login_origin *from, uint64_t now_ms);
void login_limits_count_hash(login_limits *self, const login_origin *from, uint64_t now_ms);
/* For one that the session could not check. */
void login_limits_refund_hash(login_limits *self, const login_origin *from);
void login_limits_count_wrong(login_limits *self, const login_origin *from, account_limits *limits,
                              uint64_t now_ms);
void login_limits_count_claim(login_limits *self, const login_origin *from, uint64_t now_ms);

#endif
