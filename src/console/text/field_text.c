#include "console/text/field_text.h"

#include <math.h>

#include "wire/value.h"
#include "wire/value_text.h"

static void format_rounded(buffer *out, double real, double small, int digits)
{
    pt_value value = pt_float(real == 0 || isnan(real) ? fabs(real) : real); /* no -0.0 or -nan */
    if (real != 0 && fabs(real) < small)
        buffer_printf(out, "%.*g", digits, real);
    else
        value_format(out, &value, NULL, 1);
}

void format_real_field(buffer *out, double real)
{
    format_rounded(out, real, 0.99, 2);
}

void format_component(buffer *out, double real)
{
    format_rounded(out, real, 0.05, 1);
}

void format_field(buffer *out, const pt_value *value, const char *choices, int axis)
{
    size_t axes = kind_axes(value->kind);
    if (value->kind == PT_FLOAT) {
        format_real_field(out, value->as.real);
    } else if (axes == 0) {
        value_format(out, value, choices, 1);
    } else if (axis >= 0) {
        format_component(out, value->as.vector[axis]);
    } else {
        for (size_t i = 0; i < axes; i++) {
            buffer_puts(out, i ? ", " : "");
            format_component(out, value->as.vector[i]);
        }
    }
}
