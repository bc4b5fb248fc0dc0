#include "agent/admin/offline_console.h"

#include <stdlib.h>

#include "agent/admin/console_handshake.h"
#include "agent/admin/publish.h"

bool offline_console_open(pt_agent *agent, frame_writer write, void *user)
{
    console *client = malloc(sizeof *client);
    if (!client)
        return false;
    *client = (console){.write = write,
                        .user = user,
                        .bit = 1,
                        .admin = "offline",
                        .role = PT_ROLE_OWNER,
                        .refresh_ms = 1};
    agent->consoles[agent->console_count++] = client;
    console_handshake_welcome(agent, client);
    publish_subscribe(agent, client, ALL_TABLES & ~TABLE_BIT(TABLE_PACKETS));
    return true;
}

void offline_console_update(pt_agent *agent)
{
    const console *client = agent->consoles[0];
    uint64_t before;
    do {
        before = client->sent_bytes;
        publish(agent);
    } while (client->sent_bytes != before);
}

void offline_console_close(pt_agent *agent)
{
    free(agent->consoles[0]);
    agent->console_count = 0;
}
