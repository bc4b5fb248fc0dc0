#include "wire/command_defs.h"

#include <stdlib.h>

#include "wire/record_type.h"
#include "wire/value.h"

void command_def_write(draft out, const command_def *command)
{
    put_text(out, COMMAND_NAME, command->name);
    put_text(out, COMMAND_USAGE, command->usage);
    put_text(out, COMMAND_HELP, command->help);
    put_uint(out, COMMAND_ROLE, command->role);
    put_bool(out, COMMAND_DESTRUCTIVE, command->destructive);
    put_text(out, COMMAND_UNAVAILABLE, command->unavailable);
}

void setting_def_write(draft out, const setting_def *setting)
{
    field_write(put_key(out, SETTING_FIELD), &setting->field);
    put_text(out, SETTING_HELP, setting->help);
    put_uint(out, SETTING_ROLE, setting->role);
    put_text(out, SETTING_READ_ONLY, setting->read_only);
    value_write(put_key(out, SETTING_VALUE), &setting->value);
    value_write(put_key(out, SETTING_PENDING), &setting->pending);
    put_text(out, SETTING_WHEN, setting->when);
}

void command_def_release(command_def *command)
{
    free(command->name);
    free(command->usage);
    free(command->help);
    free(command->unavailable);
}

void setting_def_release(setting_def *setting)
{
    field_release(&setting->field);
    value_release(&setting->value);
    value_release(&setting->pending);
    free(setting->help);
    free(setting->read_only);
    free(setting->when);
}
