#include "wire/admin.h"

#include <string.h>

#include "base/parse.h"

const char *outcome_name(outcome result)
{
    static const char *const names[] = {"done",    "sent",   "refused", "failed",
                                        "refused", "denied", "unknown"};
    return names[result];
}

const char *role_name(pt_role role)
{
    return role == PT_ROLE_OWNER ? "owner" : role == PT_ROLE_MODERATOR ? "moderator" : "viewer";
}

pt_role role_named(const char *name)
{
    return (pt_role)(list_find("viewer,moderator,owner", name) + 1);
}

static pt_id parse_id(const char *text)
{
    pt_id id;
    return text[0] != '0' && parse_uint(text, &id) ? id : 0;
}

peer_ref peer_ref_parse(const char *text)
{
    if (strncmp(text, "id:", 3) == 0)
        return (peer_ref){.id = parse_id(text + 3)};
    if (strncmp(text, "name:", 5) == 0)
        return (peer_ref){.name = text + 5};
    return (peer_ref){.id = parse_id(text), .name = *text ? text : NULL};
}

bool peer_ref_matches(const peer_ref *ref, pt_id id, const char *name)
{
    return ref->id == id || (ref->name && name && strcmp(ref->name, name) == 0);
}
