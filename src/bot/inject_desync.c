#include "bot/inject_desync.h"

#include "session/schema/schema.h"

enum { DRIFT = 7 };

static pt_value corrupted(pt_value value)
{
    switch (value.kind) {
    case PT_BOOL:
        return pt_bool(!value.as.flag);
    case PT_INT:
    case PT_UINT:
        value.as.natural += DRIFT;
        return value;
    case PT_FLOAT:
        return pt_float(value.as.real + DRIFT);
    case PT_TEXT:
        return pt_text("drifted");
    case PT_ENUM:
        return pt_enum(value.as.integer == 0);
    default:
        value.as.vector[0] += DRIFT;
        return value;
    }
}

/* Updates carry only changed fields, so the corruption lasts until a resync only in a field that
 * never changes: max_hp, or one that the game does not use. */
static size_t constant_field(const coop_game *game, int type)
{
    if (game->fields[PLAYER_MAX_HP] >= 0)
        return (size_t)game->fields[PLAYER_MAX_HP];
    for (size_t i = 0; i < schema_type(game->schema, type)->count; i++)
        if (coop_field_at(game, type, i) == GAME_FIELDS)
            return i;
    return 0;
}

bool inject_desync(const turn *now, pt_id record)
{
    const pt_record *own = pt_player_record(now->player, record);
    if (!own || schema_type(now->game->schema, own->type)->count == 0)
        return false;
    size_t field = constant_field(now->game, own->type);
    return pt_player_corrupt(now->player, record, field, corrupted(own->values[field]));
}
