#include "wire/value_json.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "base/parse.h"
#include "os/clock.h"
#include "wire/value.h"
#include "wire/value_text.h"

json_t *natural_json(uint64_t natural)
{
    return natural <= INT64_MAX ? json_integer((json_int_t)natural)
                                : json_sprintf("%" PRIu64, natural);
}

json_t *id_json(pt_id id)
{
    return id ? natural_json(id) : json_null();
}

/* Converts through the shortest decimal text, so that the float 0.1 is not 0.100000001490116. */
static json_t *real_json(double real, non_finite style)
{
    buffer text = {0};
    pt_value value = pt_float(real);
    value_format(&text, &value, NULL, VALUE_EXACT);
    json_t *result = isfinite(real)                ? json_real(strtod(buffer_text(&text), NULL))
                     : style == NON_FINITE_AS_TEXT ? json_string(buffer_text(&text))
                                                   : json_null();
    buffer_free(&text);
    return result;
}

json_t *figure_json(double figure)
{
    return figure < 0 ? json_null() : real_json(figure, NON_FINITE_AS_NULL);
}

json_t *time_json(int64_t wall_ms)
{
    char text[OS_TIME_SIZE];
    os_format_time(wall_ms, text);
    return wall_ms ? json_string(text) : json_null();
}

json_t *value_json(const pt_value *value, const char *choices, non_finite style)
{
    char choice[PT_MAX_NAME + 1];
    switch (value->kind) {
    case PT_NONE:
        return json_null();
    case PT_BOOL:
        return json_boolean(value->as.flag);
    case PT_UINT:
        return natural_json(value->as.natural);
    case PT_INT:
    case PT_ENUM:
        return list_item(choices, value->as.integer, choice, sizeof choice)
                   ? json_string(choice)
                   : json_integer(value->as.integer);
    case PT_FLOAT:
        return real_json(value->as.real, style);
    case PT_TEXT:
        return json_string(value->as.text);
    default: {
        json_t *axes = json_array();
        for (size_t i = 0; i < kind_axes(value->kind); i++)
            json_array_append_new(axes, real_json(value->as.vector[i], style));
        return axes;
    }
    }
}
