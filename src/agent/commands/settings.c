#include "agent/commands/settings.h"

#include <limits.h>

#include "agent/core/refused_calls.h"
#include "base/parse.h"
#include "base/text.h"
#include "wire/record_type.h"
#include "wire/value.h"

setting_row *setting_find(const pt_agent *agent, const char *name)
{
    setting_row *setting = name ? id_map_first(&agent->tables[TABLE_SETTINGS].by_id) : NULL;
    while (setting && !name_equal(setting->def.field.name, name))
        setting = id_map_next(setting);
    return setting;
}

static void change_variable(const pt_call *call, void *user)
{
    const pt_value *wanted = &call->value;
    int64_t number = wanted->kind == PT_BOOL ? wanted->as.flag : wanted->as.integer;
    if (number < INT_MIN || number > INT_MAX) {
        pt_agent_answer(call->agent, call->id, PT_REFUSED, "%s must be %d to %d", call->name,
                        INT_MIN, INT_MAX);
        return;
    }
    *(int *)user = (int)number;
    settings_read_variables(call->agent);
    pt_agent_answer(call->agent, call->id, PT_DONE, "%s is %s", call->name, call->args[0]);
}

static bool add_setting(pt_agent *agent, const pt_setting *setting, pt_error *error)
{
    if (!check_not_null(agent, error) || !check_not_null(setting, error))
        return false;
    table *settings = &agent->tables[TABLE_SETTINGS];
    const char *read_only = setting->read_only ? setting->read_only : "the game does not allow it";
    pt_field field;
    if (setting_find(agent, setting->field.name))
        return fail(error, "there is already a setting named %s", setting->field.name);
    if (table_count(settings) == PT_MAX_SETTINGS)
        return fail(error, "more than %d settings", PT_MAX_SETTINGS);
    pt_kind kind = setting->field.kind;
    if (setting->variable &&
        (setting->change || (kind != PT_BOOL && kind != PT_ENUM && kind != PT_INT)))
        return fail(error,
                    "a setting with a variable is a bool, an enum or an int, with no `change`");
    if (!field_copy(&field, &setting->field, error))
        return false;
    setting_row *added = table_add(settings, table_count(settings) + 1, sizeof *added);
    if (!added) {
        field_release(&field);
        return fail_memory(error);
    }
    added->def.field = field;
    added->variable = setting->variable;
    added->change = setting->variable && !setting->read_only ? change_variable : setting->change;
    added->user = setting->variable ? setting->variable : setting->user;
    added->def.role = setting->role == PT_ROLE_DEFAULT ? PT_ROLE_OWNER : setting->role;
    if (text_replace(&added->def.help, setting->help, PT_MAX_TEXT, NULL) &&
        text_replace(&added->def.read_only, added->change ? NULL : read_only, PT_MAX_TEXT, NULL))
        return true;
    setting_release(added);
    table_remove(settings, added);
    return fail_memory(error);
}

bool pt_agent_add_setting(pt_agent *agent, const pt_setting *setting, pt_error *error)
{
    pt_error why;
    return add_setting(agent, setting, &why) || refuse_error_in(agent, __func__, &why, error);
}

static bool keep(pt_agent *agent, setting_row *setting, pt_value *slot, pt_value value,
                 bool changed)
{
    bool ok = value_convert(&value, setting->def.field.kind) && value_store(slot, &value, &changed);
    if (changed)
        table_touch(&agent->tables[TABLE_SETTINGS], setting);
    return ok;
}

void settings_read_variables(pt_agent *agent)
{
    setting_row *setting = id_map_first(&agent->tables[TABLE_SETTINGS].by_id);
    for (; setting; setting = id_map_next(setting)) {
        if (!setting->variable)
            continue;
        int number = *setting->variable;
        pt_kind kind = setting->def.field.kind;
        keep(agent, setting, &setting->def.value,
             kind == PT_BOOL   ? pt_bool(number)
             : kind == PT_ENUM ? pt_enum(number)
                               : pt_int(number),
             false);
    }
}

/* NULL, after refusing the call, if there is none or the agent is NULL. */
static setting_row *require_setting(pt_agent *agent, const char *function, const char *name)
{
    setting_row *setting = agent ? setting_find(agent, name) : NULL;
    if (!setting)
        refusal_log(agent, function, "no setting named \"%s\" was added", name ? name : "");
    return setting;
}

bool pt_agent_set_setting(pt_agent *agent, const char *name, pt_value value)
{
    setting_row *setting = require_setting(agent, __func__, name);
    if (!setting)
        return false;
    return keep(agent, setting, &setting->def.value, value, false) ||
           refuse_value_in(agent, __func__, &setting->def.field, value);
}

bool pt_agent_set_pending(pt_agent *agent, const char *name, pt_value value, const char *when)
{
    setting_row *setting = require_setting(agent, __func__, name);
    bool changed = false;
    if (!setting)
        return false;
    if (!text_replace(&setting->def.when, value.kind == PT_NONE ? NULL : when, PT_MAX_NAME,
                      &changed))
        return refuse(agent, "out of memory");
    return keep(agent, setting, &setting->def.pending, value, changed) ||
           refuse_value_in(agent, __func__, &setting->def.field, value);
}

void setting_write(pt_writer *out, const void *member, pt_role role)
{
    const setting_row *setting = member;
    (void)role;
    setting_def_write(message_begin(out, ADMIN_SETTING), &setting->def);
}

void setting_release(void *member)
{
    setting_row *setting = member;
    setting_def_release(&setting->def);
}
