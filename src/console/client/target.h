/* Works out which session a console means, where it listens, and which keys prove it. */
#ifndef CONSOLE_CLIENT_TARGET_H
#define CONSOLE_CLIENT_TARGET_H

#include "app/exit_status.h"
#include "console/client/own_sessions.h"
#include "console/profile/profile.h"
#include "wire/noise.h"

enum { TARGET_TEXT_SIZE = 280 };

typedef struct target {
    char name[TARGET_TEXT_SIZE]; /* as the user would say it */
    char address[TARGET_TEXT_SIZE];
    bool local;  /* one of the user's own, found by name: its address can change when it restarts */
    bool pinned; /* only `key` will do */
    uint8_t key[KEY_SIZE];
    const profile *settings;
} target;

/* `wanted` is a name, HOST:PORT or tcp://HOST:PORT. With NULL it is the profile's default, or else
 * the one session that this user runs. The profile must outlive the target. */
exit_status target_find(const profile *settings, const char *wanted, target *out, pt_error *error);
/* Looks a local session up again. False, with the reason, if it is not running. */
bool target_refresh(target *self, pt_error *error);
/* The same from what has been read already, which is NULL if its folder has nothing. */
bool target_update(target *self, const local_session *own, pt_error *error);
/* Whether a session that has proved this key is the one meant. If not, the error says what to do.
 * Unless it is `pinned`, any of the user's `own` will do too; that may be NULL. */
bool target_trusts(const target *self, const uint8_t key[KEY_SIZE], const own_sessions *own,
                   pt_error *error);
/* Appends text about the link, without the session's address. */
void target_conceal(const target *self, const char *text, buffer *out);

#endif
