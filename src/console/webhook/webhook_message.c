#include "console/webhook/webhook_message.h"

#include <jansson.h>

#include "app/xalloc.h"
#include "base/address_mask.h"
#include "base/text.h"
#include "os/fs.h"
#include "os/safe_text.h"

#define BLANKS " \t\r\n"
#define ZERO_WIDTH_SPACE "\xe2\x80\x8b"

enum {
    MAX_URL_FILE = 4096,
    MAX_TEXT_BYTES = 1900, /* Discord takes 2,000 characters, and a block of Slack's 3,000 */
    DISCORD_SUPPRESS_EMBEDS = 1 << 2
};

/* What follows "http://" or "https://"; otherwise NULL. */
static const char *host_of(const char *url)
{
    if (ascii_ncasecmp(url, "https://", 8) == 0)
        return url + 8;
    return ascii_ncasecmp(url, "http://", 7) == 0 ? url + 7 : NULL;
}

bool webhook_check_url(const char *url, pt_error *error)
{
    const char *host = host_of(url);
    if (!host)
        return fail(error, "the URL must start with https:// or http://");
    if (strcspn(host, "/?#:") == 0)
        return fail(error, "the URL names no host");
    for (const char *at = host; *at; at++)
        if ((unsigned char)*at <= ' ')
            return fail(error, "the URL has a space or a second line; give one URL alone");
    return true;
}

static char *read_url(const char *path, pt_error *error)
{
    buffer contents = {0};
    char *url = NULL;
    if (os_read_file(path, MAX_URL_FILE, &contents, error)) {
        while (contents.size && strchr(BLANKS, contents.data[contents.size - 1]))
            buffer_truncate(&contents, contents.size - 1);
        const char *start = skip_byte_order_mark(buffer_text(&contents));
        start += strspn(start, BLANKS);
        if (memchr(buffer_text(&contents), '\0', contents.size))
            error_set(error, "%s is not UTF-8 text; save it as UTF-8", path);
        else if (webhook_check_url(start, error))
            url = xstrdup(start);
        else
            error_prefix(error, "%s: ", path);
    }
    buffer_free(&contents);
    return url;
}

char *webhook_url(const webhook_target *target, pt_error *error)
{
    return target->url ? xstrdup(target->url) : read_url(target->file, error);
}

static bool looks_like_slack(const char *url)
{
    const char *host = host_of(url), *path = host + strcspn(host, "/");
    size_t size = strcspn(path, "?#");
    return ascii_ncasecmp(host, "hooks.slack", 11) == 0 || strncmp(path, "/services/", 10) == 0 ||
           (size >= 6 && strncmp(path + size - 6, "/slack", 6) == 0);
}

/* Whether a mention or a link could go on from the character at `at`. */
static bool needs_break(const char *at)
{
    bool before_word = at[1] && !strchr(" 0123456789.", at[1]);
    return *at == '@' || (*at == '#' && at[1]) || (strchr(".:", *at) && before_word);
}

static const char *replacement(char c, bool slack)
{
    if (!slack)
        return c == '`' ? "'" : NULL; /* it would end the code span */
    return c == '&' ? "&amp;" : c == '<' ? "&lt;" : c == '>' ? "&gt;" : NULL;
}

static void append_plain(buffer *out, const char *text, bool slack)
{
    buffer masked = {0}, safe = {0};
    uint32_t point;
    append_without_addresses(&masked, text);
    text_append_safe(&safe, buffer_text(&masked), false);
    for (size_t at = 0, size; (size = utf8_decode(buffer_text(&safe) + at, safe.size - at, &point));
         at += size) {
        if (out->size >= MAX_TEXT_BYTES) {
            buffer_puts(out, "…");
            break;
        }
        const char *other = replacement(safe.data[at], slack);
        buffer_append(out, other ? other : safe.data + at, other ? strlen(other) : size);
        if (needs_break(safe.data + at))
            buffer_puts(out, ZERO_WIDTH_SPACE);
    }
    buffer_free(&masked);
    buffer_free(&safe);
}

/* Discord has no plain text, but formats nothing inside a code span. */
static json_t *for_discord(const char *text)
{
    return json_pack("{s:s++, s:{s:[]}, s:i}", "content", "`", text, "`", "allowed_mentions",
                     "parse", "flags", DISCORD_SUPPRESS_EMBEDS);
}

/* The channel shows the block, and a notification shows the outer text. */
static json_t *for_slack(const char *text)
{
    return json_pack("{s:s, s:b, s:b, s:b, s:[{s:s, s:{s:s, s:s, s:b}}]}", "text", text, "mrkdwn",
                     false, "unfurl_links", false, "unfurl_media", false, "blocks", "type",
                     "section", "text", "type", "plain_text", "text", text, "emoji", false);
}

char *webhook_message(webhook_format format, const char *url, const char *text)
{
    bool slack = format == WEBHOOK_SLACK || (format == WEBHOOK_AUTO && looks_like_slack(url));
    buffer plain = {0};
    append_plain(&plain, text, slack);
    json_t *body = xcheck((slack ? for_slack : for_discord)(buffer_text(&plain)));
    char *json = xcheck(json_dumps(body, JSON_COMPACT));
    json_decref(body);
    buffer_free(&plain);
    return json;
}
