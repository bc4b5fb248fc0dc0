#include "console/text/thinning.h"

#include <string.h>

/* A game may have a fact of the same name, so the wording is checked too. */
const char *thinning_rule(const session_mirror *moment, unsigned tables)
{
    const pt_value *fact = pairs_find(&moment->status.facts, "history");
    const char *rule = fact && fact->kind == PT_TEXT ? fact->as.text : "";
    if (!strstr(rule, "peers every ") || !strstr(rule, "records every "))
        return NULL;
    bool peers = tables & TABLE_BIT(TABLE_PEERS) && !strstr(rule, "peers every 1 s");
    bool records = tables & TABLE_BIT(TABLE_RECORDS) && !strstr(rule, "records every 1 s");
    return peers || records ? rule : NULL;
}
