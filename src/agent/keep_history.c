/* The public function that turns the session's history on or off. */
#include <stdlib.h>

#include "agent/admin/history_console.h"
#include "agent/core/refused_calls.h"
#include "os/fs.h"

enum { DEFAULT_SECONDS = 24 * 3600, DEFAULT_MIB = 512 };
#define MOST_SECONDS (INT64_C(100) * 366 * 24 * 3600)

/* A file that cannot be removed is no reason to keep a game from starting. */
static bool erase(pt_agent *agent, const char *folder)
{
    ring_files files;
    pt_error why;
    size_t removed = 0;
    bool ok = ring_files_list(folder, &files);
    for (size_t i = 0; ok && i < files.count; i++) {
        char *path = ring_file_path(folder, &files.items[i]);
        ok = path != NULL;
        if (ok && os_remove_file(path, &why))
            removed++;
        else if (ok)
            log_line(&agent->log, PT_LOG_WARN, "history is off, but %s", why.text);
        free(path);
    }
    if (removed)
        log_line(&agent->log, PT_LOG_INFO, "history is off, so what was in %s is erased", folder);
    ring_files_free(&files);
    return ok;
}

static bool keep(pt_agent *agent, int64_t seconds, uint32_t mib, pt_error *error)
{
    if (agent->history.folder)
        return fail(error, "the agent already keeps its history");
    if (seconds < PT_HISTORY_OFF || seconds > MOST_SECONDS)
        return fail(error, "`seconds` must be from 0 to 100 years, or PT_HISTORY_OFF");
    ring_limits limits = {.age_ms = (seconds ? seconds : DEFAULT_SECONDS) * 1000,
                          .bytes = (uint64_t)(mib ? mib : DEFAULT_MIB) << 20};
    char *folder = text_format("%s/history", agent->session_dir.folder);
    bool ok = folder && (seconds == PT_HISTORY_OFF ? erase(agent, folder)
                                                   : history_console_open(agent, folder, limits));
    if (!agent->history.folder)
        free(folder);
    return ok ? true : fail_memory(error);
}

bool pt_agent_keep_history(pt_agent *agent, int64_t seconds, uint32_t mib, pt_error *error)
{
    pt_error why;
    if (!check_not_null(agent, error))
        return false;
    return keep(agent, seconds, mib, &why) ? true : refuse_error_in(agent, __func__, &why, error);
}
