#include "console/text/freeze_text.h"

#include "base/util.h"
#include "console/text/format.h"

void freeze_describe_left(buffer *out, const mirror_freeze *freeze)
{
    if (!(freeze->left_ms >= 0))
        return;
    unsigned seconds = (unsigned)((MIN(freeze->left_ms, UINT32_MAX) + 999) / 1000);
    if (seconds >= 3600)
        format_duration(out, (uint64_t)seconds * 1000);
    else
        buffer_printf(out, "%u:%02u", seconds / 60, seconds % 60);
    buffer_puts(out, " left");
}

void freeze_describe_cause(buffer *out, const mirror_freeze *freeze)
{
    buffer_printf(out, "by %s%s%s", *freeze->admin ? freeze->admin : "the game",
                  *freeze->reason ? ": " : "", freeze->reason);
}

void freeze_describe(buffer *out, const mirror_freeze *freeze)
{
    freeze_describe_left(out, freeze);
    buffer_puts(out, freeze->left_ms >= 0 ? ", " : "");
    freeze_describe_cause(out, freeze);
}
