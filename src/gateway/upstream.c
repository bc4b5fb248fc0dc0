#include "gateway/upstream.h"

static void publish_fact(const upstream_status *self)
{
    const char *state = NULL;
    if (self->down)
        state = "not answering";
    else if (self->address.port == 0)
        state = self->lookup_failing ? "name not found" : "being looked up";
    pt_agent_set_fact(self->agent, "upstream", pt_text(state));
}

void upstream_set_down(upstream_status *self, bool down)
{
    self->down = down;
    pt_agent_event(self->agent, "upstream", 0, "the server is %s",
                   down ? "not answering" : "answering again");
    publish_fact(self);
}

/* Viewers can read events, so the name and the address go only to the log. */
static void report_lookup(upstream_status *self, bool failing)
{
    self->lookup_failing = failing;
    if (!failing) {
        pt_agent_event(self->agent, "upstream", 0, "the server's name has been found");
        return;
    }
    log_line(&self->log, PT_LOG_WARN, "%s; trying again every second", self->names->error.text);
    pt_agent_event(self->agent, "upstream", 0, "the server's name gives no usable address%s",
                   self->address.port ? "; its last one stays in use" : "");
}

static void set_address(upstream_status *self, const ENetAddress *address)
{
    char text[ADDRESS_SIZE];
    address_format(address, text);
    if (self->names->is_named)
        log_line(&self->log, PT_LOG_INFO, "%s is at %s", self->names->text, text);
    if (self->address.port)
        pt_agent_event(self->agent, "upstream", 0,
                       "the server's name has a new address, to which new players go");
    self->address = *address;
    forwarder_set_upstream(self->network, address);
}

void upstream_update(upstream_status *self, uint64_t now_ms)
{
    const resolver *names = self->names;
    resolver_update(self->names, now_ms, self->down);
    bool moved = !address_equal(&names->address, &self->address);
    bool changed = moved || names->failing != self->lookup_failing;
    if (names->failing != self->lookup_failing)
        report_lookup(self, names->failing);
    if (moved)
        set_address(self, &names->address);
    if (changed || self->address.port == 0)
        publish_fact(self);
}
