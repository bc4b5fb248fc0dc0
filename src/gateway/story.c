#include "gateway/story.h"

typedef struct ending {
    const char *cause, *text, *advice;
} ending;

static const ending endings[] = {
    [END_PLAYER] = {"Left", "left", NULL},
    [END_SERVER] = {"ServerClosed", "was disconnected by the server", NULL},
    [END_UNREACHABLE] = {"Timeout", "was closed: the server did not answer, so it is down or full",
                         "Check that the server runs at --upstream and has room, and that "
                         "--compression and --checksum are as the game has them."},
    [END_SILENT] = {"Timeout", "was closed: the server stopped answering",
                    "Check whether the server has crashed or hung."},
    [END_NO_SOCKET] = {"TransportError", "was closed: the gateway has no socket left",
                       "Raise the gateway's limit on open files."},
    [END_EARLY_FLOOD] = {"TransportError",
                         "was closed: it sent over 1 MiB before the server answered", NULL},
    [END_PLAYER_STALLED] = {"TransportError",
                            "was closed: it stopped reading, and its buffer filled",
                            "If the game sends large files, raise --buffer-mb."},
    [END_SERVER_STALLED] = {"TransportError", "was closed: it sent faster than the server read",
                            "If the game sends large files, raise --buffer-mb."}};

/* With no cause, the connection goes on. */
static void tell(const world *state, const seat *who, const char *kind, const ending *how)
{
    buffer text = {0};
    seat_append_name(&text, who);
    buffer_printf(&text, " %s", how->text);
    const pt_pair details[] = {
        {"name", pt_text(who->name)},
        {"address", pt_text(who->address)},
        {"stage", pt_text(who->established ? "server" : "gateway")},
        {"stayed_ms", how->cause ? pt_uint(state->now_ms - who->arrived_ms) : pt_none()},
        {"cause", pt_text(how->cause)},
        {"advice", pt_text(how->advice)}};
    pt_agent_event_with(state->agent, who->id ? kind : "upstream", who->id, buffer_text(&text),
                        details, who->id ? COUNT(details) : 0);
    buffer_free(&text);
}

void story_established(const world *state, const seat *arrived)
{
    tell(state, arrived, "join", &(ending){.text = "reached the server"});
}

void story_ended(const world *state, const seat *leaver, tunnel_end why, uint32_t code)
{
    const label_set *codes = state->profile->codes;
    int label = codes ? labels_find_number(codes, code) : -1;
    ending how = endings[why];
    buffer text = {0};
    buffer_puts(&text, how.text);
    if (code || why == END_SERVER)
        buffer_printf(&text, " with code %u", (unsigned)code);
    if (label >= 0 && (code || why == END_SERVER))
        buffer_printf(&text, " (%s)", how.cause = codes->labels[label]);
    how.text = buffer_text(&text);
    tell(state, leaver, leaver->established || why == END_PLAYER ? "leave" : "refused", &how);
    buffer_free(&text);
}

void story_kicked(const world *state, const seat *leaver, const char *admin)
{
    buffer text = {0};
    buffer_printf(&text, "was disconnected by %s", admin);
    tell(state, leaver, "leave", &(ending){"Kicked", buffer_text(&text), NULL});
    buffer_free(&text);
}

void story_banned(const world *state, const seat *refused, const char *reason)
{
    buffer text = {0};
    buffer_printf(&text, "was refused: %s", reason);
    tell(state, refused, "refused",
         &(ending){"AdmissionRejected", buffer_text(&text), "\"peertop unban\" lifts a ban."});
    buffer_free(&text);
}

void story_impostor(const world *state, const ENetAddress *from)
{
    char address[ADDRESS_SIZE];
    address_format(from, address);
    const pt_pair details[] = {{"address", pt_text(address)},
                               {"stage", pt_text("gateway")},
                               {"cause", pt_text("AdmissionRejected")}};
    pt_agent_event_with(state->agent, "refused", 0,
                        "a player was refused for using the gateway's own connect data", details,
                        COUNT(details));
}
