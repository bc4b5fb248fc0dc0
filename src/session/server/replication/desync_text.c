#include "session/server/replication/desync_text.h"

#include <inttypes.h>

#include "session/common/fields.h"
#include "session/server/core/agent_bridge.h"
#include "session/server/core/events.h"
#include "wire/pairs.h"

enum { DIFFERENCES_IN_SUMMARY = 3 };

static void describe_value(buffer *out, const pt_field *field, const pt_value *value)
{
    const char *quote = value->kind == PT_TEXT ? "\"" : "";
    buffer_puts(out, quote);
    fields_describe(out, field, value);
    buffer_puts(out, quote);
}

static void describe_sides(buffer *out, const pt_difference *difference)
{
    describe_value(out, difference->field, &difference->here);
    buffer_puts(out, " here, ");
    describe_value(out, difference->field, &difference->there);
    buffer_puts(out, " there");
}

static void describe_partial(buffer *out, unsigned partial)
{
    if (partial & PT_PARTIAL_NO_ANSWER)
        buffer_puts(out, "the player did not send its values");
    if (partial & PT_PARTIAL_VERSION_GONE) {
        buffer_separate(out, "; ");
        buffer_puts(out, "the session no longer had the player's version");
    }
    if (partial & PT_PARTIAL_TOO_MANY) {
        buffer_separate(out, "; ");
        buffer_puts(out, "there were too many differences to list");
    }
}

/* "Enemy 31: hp is 20 here, 17 there" */
static void describe_findings(buffer *out, const pt_desync *found)
{
    if (!found->count) {
        buffer_printf(out, "%s %" PRIu64 " at version %" PRIu64 ", but %s", found->type,
                      found->record, found->version,
                      found->partial ? found->why_partial
                                     : "an update has since overwritten the difference");
        return;
    }
    for (size_t i = 0; i < found->count && i < DIFFERENCES_IN_SUMMARY; i++) {
        const pt_difference *each = &found->differences[i];
        buffer_separate(out, "; ");
        if (i == 0 || each->record != each[-1].record)
            buffer_printf(out, "%s %" PRIu64 ": ", each->type, each->record);
        buffer_printf(out, "%s is ", each->field->name);
        describe_sides(out, each);
    }
    if (found->count > DIFFERENCES_IN_SUMMARY)
        buffer_printf(out, "; and %zu more", found->count - DIFFERENCES_IN_SUMMARY);
    if (found->partial)
        buffer_printf(out, " (partial: %s)", found->why_partial);
}

/* A field of the first record named goes by its own name, and one of another as "32.hp". */
static void add_detail(pairs *details, const pt_desync *found, const pt_difference *difference)
{
    buffer name = {0};
    buffer sides = {0};
    if (difference->record != found->differences[0].record)
        buffer_printf(&name, "%" PRIu64 ".", difference->record);
    buffer_puts(&name, difference->field->name);
    describe_sides(&sides, difference);
    pt_value value = pt_text(buffer_text(&sides));
    pairs_set(details, buffer_text(&name), &value, NULL);
    buffer_free(&name);
    buffer_free(&sides);
}

void desync_text_report(pt_session *session, server_peer *peer, pt_desync found)
{
    buffer why_partial = {0};
    buffer findings = {0};
    buffer summary = {0};
    pairs details = {0};
    describe_partial(&why_partial, found.partial);
    found.why_partial = buffer_text(&why_partial);
    describe_findings(&findings, &found);
    buffer_printf(&summary, "%s diverged on %s", peer->name, buffer_text(&findings));
    found.summary = buffer_text(&summary);
    found.peer = peer->entry.id;
    found.name = peer->given_name ? peer->given_name : "";
    for (size_t i = 0; i < found.count; i++)
        add_detail(&details, &found, &found.differences[i]);

    pt_agent_set_peer_detail(session->agent, peer->entry.id, DIFFERS_DETAIL,
                             pt_text(buffer_text(&findings)));
    agent_bridge_sync(session, peer);
    events_emit_with(session, "diverged", peer, found.summary, details.items, details.count);
    if (session->handlers.desync)
        session->handlers.desync(session->user, &found);
    pairs_release(&details);
    buffer_free(&summary);
    buffer_free(&findings);
    buffer_free(&why_partial);
}
