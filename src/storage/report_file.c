#include "storage/report_file.h"

#include <string.h>

#include "base/parse.h"
#include "base/text.h"
#include "base/util.h"

static bool check_report(const json_t *report, pt_error *error)
{
    json_int_t version = member_number(report, "version");
    if (strcmp(member_text(report, "format"), REPORT_FORMAT) != 0 || version < 1)
        return fail(error, "is damaged: it does not name the format " REPORT_FORMAT);
    if (version > 1)
        return fail(error, "has format version %lld, from a later peertop", (long long)version);
    if (!json_is_object(json_object_get(report, "trigger")) ||
        !json_is_array(json_object_get(report, "differences")))
        return fail(error, "is damaged: it lacks its trigger or its differences");
    return true;
}

json_t *report_parse(const char *text, size_t size, pt_error *error)
{
    json_error_t why;
    json_t *report = json_loadb(text, size, JSON_REJECT_DUPLICATES, &why);
    if (!report && json_error_code(&why) == json_error_out_of_memory)
        error_set(error, "could not be read: out of memory");
    else if (!report)
        error_set(error, "is damaged at line %d", MAX(why.line, 1));
    else if (check_report(report, error))
        return report;
    json_decref(report);
    return NULL;
}

static bool hide_member(json_t *object, const char *key)
{
    return !json_object_get(object, key) ||
           json_object_set_new(object, key, json_string("hidden")) == 0;
}

/* A divergence's text has "address is A here, B there". Nothing marks where B ends, so all that
 * follows is cut. */
static bool hide_in_text(json_t *object)
{
    static const char start[] = " address is ";
    const char *text = member_text(object, "text");
    for (const char *at = text; *at; at++)
        if (ascii_ncasecmp(at, start, strlen(start)) == 0)
            return json_object_set_new(
                       object, "text",
                       json_sprintf("%.*s%shidden", (int)(at - text), text, start)) == 0;
    return true;
}

static bool hide_in(json_t *list)
{
    bool ok = true;
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *item = json_array_get(list, i);
        ok &= hide_member(item, "address");
        if (name_equal(member_text(item, "field"), "address"))
            ok &= hide_member(item, "here") && hide_member(item, "there");
        if (strcmp(member_text(item, "kind"), "diverged") == 0)
            ok &= hide_in_text(item);
    }
    return ok;
}

bool report_hide_addresses(json_t *report)
{
    json_t *trigger = json_object_get(report, "trigger");
    return hide_in_text(report) && hide_in_text(trigger) && hide_member(trigger, "address") &&
           hide_in(json_object_get(report, "differences")) &&
           hide_in(json_object_get(report, "roster")) && hide_in(json_object_get(report, "events"));
}
