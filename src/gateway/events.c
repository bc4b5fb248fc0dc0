#include "gateway/events.h"

#include "base/util.h"

/* ENet repeats a connect for about 30 s. */
enum { SAME_ATTEMPT_MS = 35000 };

static const ratelimit_rule refusal_rate = {.burst = 20, .period_ms = 1000};

typedef struct ending {
    const char *cause, *text, *advice;
} ending;

#define SAME_CHECKSUM "Give the player's game the checksum that the server has."
#define OTHER_COMPRESSOR "Have the game use the range coder or no compression. No other can pass."

static const ending endings[] = {
    [END_PLAYER] = {"Left", "left", NULL},
    [END_SERVER] = {"ServerClosed", "was disconnected by the server", NULL},
    [END_UNREACHABLE] = {"Timeout", "was closed: the server did not answer, so it is down or full",
                         "Check that the server runs at --upstream and has room."},
    [END_FULL] = {"Probably full",
                  "was closed: the server is probably full, as it answers only those already on it",
                  "Raise the server's limit on players. It sees one address for all of them, so "
                  "raise any limit for each address too."},
    [END_NO_CHECKSUM] = {"ChecksumMismatch",
                         "was refused: it sends no checksum, and the session uses CRC-32",
                         SAME_CHECKSUM},
    [END_HAS_CHECKSUM] = {"ChecksumMismatch",
                          "was refused: it sends a CRC-32 checksum, and the session uses none",
                          SAME_CHECKSUM},
    [END_NO_ADDRESS] = {"NoAddress", "was closed: no address has been found for the server's name",
                        "Check the name in --upstream, and the machine's DNS."},
    [END_PLAYER_SILENT] = {"Timeout", "timed out: it was silent",
                           "Look for a crash or a dropped link at the player's end. If the game "
                           "stalls while it loads, raise --timeout."},
    [END_SERVER_SILENT] = {"Timeout", "timed out: the server stopped answering",
                           "Check whether the server has crashed or hung. If it stalls while it "
                           "loads, raise --timeout."},
    [END_SERVER_FORGOT] =
        {"Timeout", "timed out: the server runs, but stopped answering this connection",
         "The server restarted, or dropped the player without a word. See its log."},
    [END_NO_SOCKET] = {"TransportError", "was closed: the gateway has no socket left",
                       "Raise the gateway's limit on open files (ulimit -n)."},
    [END_EARLY_FLOOD] = {"TransportError",
                         "was closed: it sent over 1 MiB before the server answered", NULL},
    [END_PLAYER_SLOW] = {"TransportError", "was closed: it stopped reading or reads too slowly",
                         "If the game sends large files, raise --buffer-mb."},
    [END_SERVER_SLOW] = {"TransportError", "was closed: it sent faster than the server read",
                         "If the game sends large files, raise --buffer-mb."},
    [END_PLAYER_OVERSIZE] = {"PacketTooLarge", "was closed: it sent a packet of ",
                             "If the game sends such packets, raise --buffer-mb."},
    [END_SERVER_OVERSIZE] = {"PacketTooLarge", "was closed: the server sent it a packet of ",
                             "Raise --buffer-mb."},
    [END_PLAYER_COMPRESSOR] = {"CompressionMismatch",
                               "cannot be served: its compression is not ENet's range coder",
                               OTHER_COMPRESSOR},
    [END_SERVER_COMPRESSOR] =
        {"CompressionMismatch",
         "cannot be served: the server's compression is not ENet's range coder", OTHER_COMPRESSOR},
    [END_OTHER_CHECKSUM] = {"ChecksumMismatch",
                            "cannot be served: its checksum is not ENet's CRC-32",
                            "Have the game use enet_crc32 or no checksum. No other can pass."},
    [END_DTLS] = {"TransportError", "cannot be served: it uses DTLS",
                  "Turn DTLS off in the game. The gateway cannot read it."}};

static const ending after_stall = {
    "Timeout", "timed out after the gateway itself stalled",
    "The gateway stalled, and the game probably gave up on it. Look at the CPU and memory of the "
    "gateway's machine, and at whether its process was stopped."};

/* With no cause, the connection goes on. */
static void tell(const tracker *tracker, const tracked_peer *who, const char *kind,
                 const ending *how)
{
    buffer text = {0};
    tracked_peer_append_name(&text, who);
    buffer_printf(&text, " %s", how->text);
    const pt_pair details[] = {
        {"name", pt_text(who->name)},
        {"address", pt_text(who->address)},
        {"stage", pt_text(who->established ? "server" : "gateway")},
        {"stayed_ms", how->cause ? pt_uint(tracker->now_ms - who->arrived_ms) : pt_none()},
        {"cause", pt_text(how->cause)},
        {"advice", pt_text(how->advice)}};
    pt_agent_event_with(tracker->agent, who->id ? kind : "upstream", who->id, buffer_text(&text),
                        details, who->id ? COUNT(details) : 0);
    buffer_free(&text);
}

void gateway_event_established(const tracker *tracker, const tracked_peer *arrived)
{
    tell(tracker, arrived, "join", &(ending){.text = "reached the server"});
}

void gateway_event_append_oversize(buffer *out, size_t packet_size, size_t buffer_size)
{
    buffer_printf(out, "%.1f MiB (%zu bytes), over the %zu MiB of --buffer-mb",
                  (double)packet_size / (1 << 20), packet_size, buffer_size >> 20);
}

static void append_figures(buffer *out, const tunnel_ending *end)
{
    if (end->stall_ms)
        buffer_printf(out, " for %.1f s: %s has been silent since", (double)end->stall_ms / 1000,
                      end->why == END_PLAYER_SILENT ? "the player" : "the server");
    else if (end->silence_ms)
        buffer_printf(out, " for %.0f s", (double)end->silence_ms / 1000);
    else if (end->packet_size)
        gateway_event_append_oversize(out, end->packet_size, end->buffer_size);
    else if (end->buffer_size)
        buffer_printf(out, ", and the %zu MiB of --buffer-mb filled", end->buffer_size >> 20);
}

void gateway_event_ended(const tracker *tracker, const tracked_peer *peer, const tunnel_ending *end)
{
    const label_set *codes = tracker->profile->codes;
    bool has_code = end->code || end->why == END_SERVER;
    int label = codes && has_code ? labels_find_number(codes, end->code) : -1;
    ending how = end->stall_ms ? after_stall : endings[end->why];
    buffer text = {0};
    buffer_puts(&text, how.text);
    append_figures(&text, end);
    if (has_code)
        buffer_printf(&text, " with code %u", (unsigned)end->code);
    if (label >= 0)
        buffer_printf(&text, " (%s)", how.cause = codes->labels[label]);
    how.text = buffer_text(&text);
    tell(tracker, peer, peer->established || end->why == END_PLAYER ? "leave" : "refused", &how);
    buffer_free(&text);
}

void gateway_event_kicked(const tracker *tracker, const tracked_peer *peer, const char *admin)
{
    buffer text = {0};
    buffer_printf(&text, "was disconnected by %s", admin);
    tell(tracker, peer, "leave", &(ending){"Kicked", buffer_text(&text), NULL});
    buffer_free(&text);
}

void gateway_event_banned(const tracker *tracker, const tracked_peer *refused, const char *reason)
{
    buffer text = {0};
    buffer_printf(&text, "was refused: %s", reason);
    tell(tracker, refused, "refused",
         &(ending){"AdmissionRejected", buffer_text(&text), "\"peertop unban\" lifts a ban."});
    buffer_free(&text);
}

static void tell_of_stranger(const tracker *tracker, const ENetAddress *from, const ending *how)
{
    char address[ADDRESS_SIZE];
    buffer text = {0};
    address_format(from, address);
    buffer_printf(&text, "a player %s", how->text);
    const pt_pair details[] = {{"address", pt_text(address)},
                               {"stage", pt_text("gateway")},
                               {"cause", pt_text(how->cause)},
                               {"advice", pt_text(how->advice)}};
    pt_agent_event_with(tracker->agent, "refused", 0, buffer_text(&text), details, COUNT(details));
    buffer_free(&text);
}

void gateway_event_unserved(const tracker *tracker, recent_refusals *recent,
                            const ENetAddress *from, tunnel_end why)
{
    for (size_t i = 0; i < COUNT(recent->latest); i++)
        if (address_equal(&recent->latest[i].from, from) &&
            tracker->now_ms - recent->latest[i].time_ms < SAME_ATTEMPT_MS)
            return;
    if (!ratelimit_take(&recent->events, refusal_rate, tracker->now_ms))
        return;
    recent->latest[recent->next++ % COUNT(recent->latest)] =
        (struct refusal){.from = *from, .time_ms = tracker->now_ms};
    tell_of_stranger(tracker, from, &endings[why]);
}

void gateway_event_impostor(const tracker *tracker, const ENetAddress *from)
{
    tell_of_stranger(tracker, from,
                     &(ending){.cause = "AdmissionRejected",
                               .text = "was refused for using the gateway's own connect data"});
}
