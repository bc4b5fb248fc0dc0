#include "agent/commands/settings.h"

#include <limits.h>

#include "agent/core/refused_calls.h"
#include "base/parse.h"
#include "base/text.h"
#include "wire/record_type.h"
#include "wire/value.h"

setting_row *setting_find(const pt_agent *agent, const char *name)
{
    setting_row *setting = name ? first_row(agent, TABLE_SETTINGS) : NULL;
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
    setting_row *added = table_add(settings, ++agent->last_declared, sizeof *added);
    if (!added) {
        field_release(&field);
        return fail_memory(error);
    }
    added->def.field = field;
    added->variable = setting->variable;
    added->change = setting->variable && !setting->read_only ? change_variable : setting->change;
    added->user = setting->variable ? setting->variable : setting->user;
    added->def.role = setting->role == PT_ROLE_DEFAULT ? PT_ROLE_OWNER : setting->role;
    bool ok = text_replace(&added->def.help, setting->help, PT_MAX_TEXT, NULL);
    ok &= text_replace(&added->def.read_only, added->change ? NULL : read_only, PT_MAX_TEXT, NULL);
    if (ok)
        return true;
    setting_release(added);
    table_remove(settings, added);
    return fail_memory(error);
}

bool pt_agent_add_setting(pt_agent *agent, const pt_setting *setting, pt_error *error)
{
    pt_error why;
    if (add_setting(agent, setting, &why))
        return true;
    return refuse_error_in(agent, __func__, &why, error);
}

/* Refuses the call of `function` if the value cannot be stored. */
static bool store_value(pt_agent *agent, const char *function, setting_row *setting, pt_value *slot,
                        pt_value value)
{
    pt_value converted = value;
    bool changed = false;
    if (!value_convert(&converted, setting->def.field.kind) ||
        !value_store(slot, &converted, &changed))
        return refuse_value_in(agent, function, &setting->def.field, value);
    if (changed)
        table_touch(&agent->tables[TABLE_SETTINGS], setting);
    return true;
}

void settings_read_variables(pt_agent *agent)
{
    setting_row *setting = first_row(agent, TABLE_SETTINGS);
    for (; setting; setting = id_map_next(setting))
        if (setting->variable)
            store_value(agent, __func__, setting, &setting->def.value, pt_int(*setting->variable));
}

/* Refuses the call and returns NULL if there is no such setting or the agent is NULL. */
static setting_row *require_setting(pt_agent *agent, const char *function, const char *name)
{
    setting_row *setting = agent ? setting_find(agent, name) : NULL;
    if (!setting)
        refusal_log(agent, function, "no setting named \"%s\" was added", name ? name : "");
    return setting;
}

bool pt_agent_remove_setting(pt_agent *agent, const char *name)
{
    setting_row *removed = require_setting(agent, __func__, name);
    if (!removed)
        return false;
    setting_release(removed);
    table_remove(&agent->tables[TABLE_SETTINGS], removed);
    table_reset_readers(&agent->tables[TABLE_SETTINGS]);
    return true;
}

bool pt_agent_set_setting(pt_agent *agent, const char *name, pt_value value)
{
    setting_row *setting = require_setting(agent, __func__, name);
    return setting ? store_value(agent, __func__, setting, &setting->def.value, value) : false;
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
    if (changed)
        table_touch(&agent->tables[TABLE_SETTINGS], setting);
    return store_value(agent, __func__, setting, &setting->def.pending, value);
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
