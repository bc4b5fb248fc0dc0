#include "cli/output/print_status.h"

#include <inttypes.h>

#include "cli/output/output.h"
#include "console/table/column.h"
#include "console/text/format.h"
#include "wire/value_text.h"

#define LABEL "%-14s "

/* Empties `value`. */
static void print_entry(const char *label, buffer *value)
{
    print_line(LABEL "%s", label, buffer_text(value));
    buffer_truncate(value, 0);
}

void print_status(const session_mirror *session, bool hide_addresses)
{
    const mirror_status *status = &session->status;
    buffer value = {0};
    print_line(LABEL "%s", "session", session->session);
    print_line(LABEL "%s", "state", status->state);
    format_duration(&value, status->uptime_ms);
    print_entry("up", &value);
    buffer_printf(&value, "%" PRIu64, status->players);
    if (status->max_players)
        buffer_printf(&value, "/%" PRIu64, status->max_players);
    print_entry("players", &value);
    print_line(LABEL "%" PRIu64, "records", status->records);
    for (size_t i = 0; i < status->facts.count; i++) {
        const pt_pair *fact = &status->facts.items[i];
        pt_value shown = column_shown(fact->name, &fact->value,
                                      &(cell_source){.hide_addresses = hide_addresses});
        value_format(&value, &shown, NULL, VALUE_EXACT);
        print_entry(fact->name, &value);
    }
    for (size_t i = 0; i < session->setting_count; i++) {
        const setting_def *setting = &session->settings[i];
        format_setting(&value, setting);
        if (setting->read_only)
            buffer_printf(&value, " (read-only: %s)", setting->read_only);
        print_entry(setting->field.name, &value);
    }
    format_ms(&value, status->tick_ms);
    print_entry("tick", &value);
    format_bytes(&value, status->in_bytes_per_s);
    print_entry("in/s", &value);
    format_bytes(&value, status->out_bytes_per_s);
    print_entry("out/s", &value);
    print_line(LABEL "%s (%s)", "you", session->admin, role_name(session->role));
    buffer_free(&value);
}
