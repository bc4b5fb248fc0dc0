/* The command table: what an admin can ask of a session, from the dashboard's `:` line and from the
 * command line alike. */
#ifndef CONSOLE_COMMANDS_ACTIONS_H
#define CONSOLE_COMMANDS_ACTIONS_H

#include "base/words.h"
#include "config/options.h"
#include "console/profile/profile.h"
#include "mirror/mirror.h"

typedef struct action {
    const char *name;
    const char *usage;
    const char *help;
    size_t least, most;  /* arguments */
    const char *command; /* the session's name for it; NULL if the first argument says */
    const char *setting; /* for a shorthand of `set`: the setting */
    bool takes_force;
    bool ends_in_text; /* after its `least` arguments */
    /* Flags with values. The session gets them all, in this order, after the arguments. */
    const option *flags;
} action;

/* Ends with a row that has no name. */
extern const action actions[];
const action *action_find(const char *name);

/* Zeroed, it is empty. */
typedef struct admin_command {
    words line; /* the session's command, then its arguments */
    bool force;
    uint64_t incarnation; /* of the session that it is meant for; 0 for whichever answers */
} admin_command;

/* Turns the words of a command into a request. The first word is an action, a macro of the
 * profile, or a command of the game's. `selected` stands in for a macro's $peer, and may be 0. A
 * word "--force" is the caller's to take out, unless it is in the macro itself. Free the request
 * either way. */
bool admin_command_build(const profile *settings, const words *typed, pt_id selected,
                         admin_command *out, pt_error *error);
/* Where the name is among such words: after "run", or else first. */
size_t admin_command_name_at(const words *typed);
/* The macro that they run, or NULL. */
const profile_macro *admin_command_macro(const profile *settings, const words *typed);
void admin_command_free(admin_command *self);

/* For `difficulty` with no value and the like: the setting to show, with nothing to send.
 * Otherwise NULL. */
const char *admin_command_shown_setting(const admin_command *self);

/* Ties a request to what the admin is looking at: to this run of the session, and its PEER to one
 * id, so that nobody who arrives later can be hit. Returns that peer, or NULL if the command takes
 * none or the argument does not name exactly one. */
const mirror_peer *admin_command_pin(admin_command *self, const session_mirror *session);

#endif
