#include "session/server/replication/rooms.h"

#include <inttypes.h>

#include "session/common/fields.h"
#include "session/schema/schema.h"
#include "session/server/core/agent_bridge.h"
#include "session/server/core/events.h"
#include "session/server/replication/saved_records.h"
#include "session/server/replication/server_record.h"

void rooms_publish(pt_session *session)
{
    session->settings_version++;
    agent_bridge_status(session);
}

static void apply_pending(pt_session *session, size_t number)
{
    const pt_field *field = &session->schema->settings[number].field;
    value_release(&session->settings[number]);
    session->settings[number] = session->pending[number];
    session->pending[number] = pt_none();
    buffer value = {0};
    value_format(&value, &session->settings[number], field->choices, VALUE_EXACT);
    events_emit(session, "setting", NULL, "%s is now %s", field->name, buffer_text(&value));
    buffer_free(&value);
}

void rooms_enter(pt_session *session, uint64_t room)
{
    for (server_record *record = id_map_first(&session->records), *next; record; record = next) {
        next = id_map_next(record);
        if (session->schema->types[record->view.type].per_room)
            server_record_remove(session, record);
    }
    saved_records_discard(session, true);
    session_note_change(session);
    session->room = room;
    if (room)
        events_emit(session, "room", NULL, "room %" PRIu64 " began", room);
    for (size_t i = 0; i < session->schema->setting_count; i++)
        if (session->pending[i].kind != PT_NONE)
            apply_pending(session, i);
    rooms_publish(session);
}

void pt_session_next_room(pt_session *session)
{
    if (session)
        rooms_enter(session, session->room + 1);
}

uint64_t pt_session_room(const pt_session *session)
{
    return session ? session->room : 0;
}

pt_value pt_session_setting(const pt_session *session, int setting)
{
    bool exists = session && schema_setting(session->schema, setting);
    return exists ? session->settings[setting] : pt_none();
}

pt_value pt_session_pending(const pt_session *session, int setting)
{
    bool exists = session && schema_setting(session->schema, setting);
    return exists ? session->pending[setting] : pt_none();
}

bool pt_session_change_setting(pt_session *session, int setting, pt_value value)
{
    const pt_schema_setting *definition = session ? schema_setting(session->schema, setting) : NULL;
    if (!definition || !fields_accept(&definition->field, &value))
        return false;
    bool locked = definition->per_room && session->room > 0;
    if (locked && value_equal(&session->settings[setting], &value))
        value = pt_none();
    if (!value_store(locked ? &session->pending[setting] : &session->settings[setting], &value,
                     NULL))
        return false;
    rooms_publish(session);
    return true;
}
