/* Carries what a tracker knows over to another version of its game profile. */
#ifndef GAME_TRACK_PROFILE_SWITCH_H
#define GAME_TRACK_PROFILE_SWITCH_H

#include "game/track/tracker.h"

/* False if the agent would refuse one of its record types. */
bool profile_switch_check(const game_profile *fresh, pt_error *error);
/* Call it once the agent has the new profile's settings. Values, facts and record types are matched
 * by name. The records of a type that has changed are removed, and `note` gets a clause that says
 * so. Afterwards the tracker no longer uses the old profile. */
void profile_switch(tracker *self, const game_profile *fresh, buffer *note);
/* Gives the agent the values of settings that have been declared again. They were learned with
 * `old`, which may be the current profile. */
void profile_switch_restore_settings(tracker *self, const game_profile *old);

#endif
