/* The commands and settings that a session offers, as both ends of the admin link hold them. */
#ifndef WIRE_COMMAND_DEFS_H
#define WIRE_COMMAND_DEFS_H

#include "wire/admin.h"
#include "wire/message.h"

typedef struct command_offer {
    char *name, *usage, *help;
    char *unavailable; /* why the session cannot do it; NULL if it can */
    pt_role role;
    bool destructive;
} command_offer;

typedef struct setting_offer {
    pt_field field;
    char *help;
    char *read_only; /* why it cannot be changed; NULL if it can */
    pt_role role;
    pt_value value;
    pt_value pending; /* PT_NONE if nothing is */
    char *when;       /* the pending value takes effect */
} setting_offer;

/* The keys of an ADMIN_COMMAND or an ADMIN_SETTING. */
void command_offer_write(draft out, const command_offer *command);
void setting_offer_write(draft out, const setting_offer *setting);
void command_offer_release(command_offer *command);
void setting_offer_release(setting_offer *setting);

#endif
