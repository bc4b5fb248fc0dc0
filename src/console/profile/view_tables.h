/* A profile's columns and sort order for the views whose defaults the dashboard holds. */
#ifndef CONSOLE_PROFILE_VIEW_TABLES_H
#define CONSOLE_PROFILE_VIEW_TABLES_H

#include "console/profile/profile.h"

/* The sections, each named as its view is. */
#define VIEW_TABLE_SECTIONS "events,joins,bans,sessions,packets,traffic,overview"

/* The section must be one of those. */
bool view_tables_read(profile *self, const ini_section *section, pt_error *error);
void view_tables_free(profile *self);
/* Appends the sections that the profile has, as `peertop check` prints them. */
void view_tables_write(const profile *self, buffer *out);
/* The view's defaults, overridden by what the profile says. */
profile_table view_tables_find(const profile *self, const char *view, profile_table defaults);

#endif
