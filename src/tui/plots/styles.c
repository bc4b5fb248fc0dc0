#include "tui/plots/styles.h"

#include <math.h>

#include "console/text/format.h"

static void format_number(buffer *out, double number)
{
    buffer_printf(out, fabs(number) >= 1e4 && fabs(number) < 1e8 ? "%.0f" : "%.4g", number);
}

const value_style rtt_style = {
    .format = format_ms, .unit = "ms", .least_span = 10, .least_share = 0.25};
const value_style tick_style = {
    .format = format_ms, .unit = "ms", .least_span = 0.2, .least_share = 0.25};
const value_style percent_style = {
    .format = format_percent, .unit = "%", .least_span = 2, .least_share = 0.25};
const value_style bytes_style = {
    .format = format_bytes, .unit = "B", .least_span = 100, .least_share = 0.25, .whole = true};
const value_style count_style = {
    .format = format_number, .unit = "", .least_span = 2, .least_share = 0.001, .whole = true};
const value_style number_style = {.format = format_number, .unit = "", .least_share = 0.001};
