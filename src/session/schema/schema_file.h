/* A schema as an INI file: [schema], [type NAME] and [setting NAME] sections. */
#ifndef SESSION_SCHEMA_SCHEMA_FILE_H
#define SESSION_SCHEMA_SCHEMA_FILE_H

#include "base/buffer.h"
#include "config/inifile.h"
#include "peertop/session.h"

/*   [schema]
 *   player = Hero
 *   per_room = Enemy
 *   owner_only = Inventory
 *   [type Hero]
 *   hp = int
 *   stance = enum standing, downed
 *   [setting difficulty]
 *   kind = enum off, normal, hard
 *   initial = normal
 *   per_room = on
 */
pt_schema *schema_from_ini(const ini_file *file, pt_error *error);
/* Checks the file, and appends it in the canonical form that `peertop check` prints. */
bool schema_check(const ini_file *file, buffer *canonical, pt_error *error);

#endif
