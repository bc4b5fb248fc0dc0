/* A scenario for the agent's history: whichever allocation fails, it comes to hold the session. */
#include <string.h>

#include "history/ring_reader.h"
#include "oom/allocator.h"
#include "oom/scenario.h"
#include "peertop/agent.h"

static bool history_shows(const char *name)
{
    allocator_exempt(true);
    ring_reader *reader = ring_reader_open("state/history");
    CHECK(reader && ring_reader_refresh(reader));
    playhead head = {.of = ring_reader_select(reader, INT64_MAX, INT64_MAX)};
    const mirror_peer *peer =
        head.of->count && playhead_seek(&head, INT64_MAX) ? mirror_find_peer(head.state, 1) : NULL;
    bool shown = peer && peer->name && strcmp(peer->name, name) == 0;
    playhead_free(&head);
    ring_reader_close(reader);
    allocator_exempt(false);
    return shown;
}

static void run_once(const char *name)
{
    allocator_exempt(true);
    pt_agent *agent =
        pt_agent_create(&(pt_agent_config){.admin = "127.0.0.1:0", .state_dir = "state"}, NULL);
    CHECK(pt_agent_set_peer_name(agent, pt_agent_add_peer(agent, 1, "192.0.2.1:1", "udp"), name));
    allocator_exempt(false);
    RETRY_WITH_ERROR(pt_agent_keep_history(agent, 0, 0, &error));
    WAIT_UNTIL(history_shows(name), pt_agent_update(agent, scenario_now_ms()));
    pt_agent_destroy(agent);
}

void scenario_history(void)
{
    run_once("Mika");
    run_once("Jun");
}
