#include "agent/tables/frozen.h"

#include "base/text.h"

void frozen_show(pt_agent *agent, const freeze_terms *terms, bool announce)
{
    bool renewed = agent->frozen.active;
    agent->frozen = *terms;
    if (renewed && !announce)
        return;
    pt_agent_event(agent, "freeze", 0, "the game %s frozen%s%s%s%s", renewed ? "stays" : "was",
                   *terms->admin ? " by " : "", terms->admin, *terms->reason ? ": " : "",
                   terms->reason);
}

void frozen_end(pt_agent *agent, const char *why)
{
    if (agent->frozen.active)
        pt_agent_event(agent, "unfreeze", 0, "the freeze ended%s%s", *why ? ": " : "", why);
    agent->frozen.active = false;
}

void pt_agent_report_freeze(pt_agent *agent, const pt_freeze *freeze)
{
    if (!agent)
        return;
    if (!freeze) {
        frozen_end(agent, "");
        return;
    }
    freeze_terms terms = {.active = true,
                          .ends_ms = freeze->left_ms ? agent->now_ms + freeze->left_ms : 0};
    text_copy(terms.admin, sizeof terms.admin, freeze->admin);
    text_copy(terms.reason, sizeof terms.reason, freeze->reason);
    frozen_show(agent, &terms, false);
}
