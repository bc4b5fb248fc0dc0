#include "session/common/labels_reasons.h"

#include <string.h>

#include "base/text.h"
#include "base/util.h"
#include "peertop/node.h"

const char *const label_names[LABEL_COUNT] = {"build", "content", "mod"};

static const struct {
    const char *name, *meaning, *advice;
} reasons[] = {
    [PT_REASON_FULL] = {"Full", "the session is full",
                        "Wait for a free slot, or start the session with a higher max_peers."},
    [PT_REASON_VERSION_MISMATCH] = {"VersionMismatch", "the session runs another version",
                                    "Put the player and the session on the same version."},
    [PT_REASON_DEFINITIONS_MISMATCH] = {"DefinitionsMismatch",
                                        "the session has other record types or settings",
                                        "Give the player the schema that the session runs."},
    [PT_REASON_ADMISSION_REJECTED] = {"AdmissionRejected", "the session refused the player", NULL},
    [PT_REASON_TIMEOUT] = {"Timeout", "the link was silent for too long",
                           "Check the player's network, and that their game has not frozen."},
    [PT_REASON_KICKED] = {"Kicked", "no reason was given", NULL},
    [PT_REASON_REPLACED] = {"Replaced", "the same player connected again", NULL},
    [PT_REASON_TRANSPORT_ERROR] =
        {"TransportError", "the connection was lost",
         "Have the player join again; if it recurs, check their network and their build."},
    [PT_REASON_HOST_LEFT] = {"HostLeft", "the host left", "Join again once there is a new host."},
    [PT_REASON_STOPPING] = {"Stopping", "the session is stopping",
                            "Join again once the session has been restarted."},
};

bool labels_copy(label_set *out, const pt_labels *labels, pt_error *error)
{
    const char *given[LABEL_COUNT] = {labels->build, labels->content, labels->mod};
    for (size_t i = 0; i < LABEL_COUNT; i++) {
        if (given[i] && strlen(given[i]) > PLAY_MAX_LABEL)
            return fail(error, "the %s label is longer than %d bytes", label_names[i],
                        PLAY_MAX_LABEL);
        text_copy(out->text[i], sizeof out->text[i], given[i]);
    }
    return true;
}

pt_reason reason_from_code(uint64_t code)
{
    return code > 0 && code < COUNT(reasons) ? (pt_reason)code : PT_REASON_TRANSPORT_ERROR;
}

const char *pt_reason_name(pt_reason reason)
{
    return reasons[reason_from_code(reason)].name;
}

const char *reason_advice(pt_reason reason)
{
    return reasons[reason_from_code(reason)].advice;
}

const char *reason_meaning(pt_reason reason)
{
    return reasons[reason_from_code(reason)].meaning;
}

const char *pt_session_state_name(pt_node_state state)
{
    static const char *const names[] = {[PT_NODE_IDLE] = "Idle",
                                        [PT_NODE_CONNECTING] = "Connecting",
                                        [PT_NODE_HOSTING] = "Hosting",
                                        [PT_NODE_SERVING] = "Serving",
                                        [PT_NODE_STANDALONE] = "Standalone",
                                        [PT_NODE_CONNECTED] = "Connected"};
    return (size_t)state < COUNT(names) ? names[state] : "";
}
