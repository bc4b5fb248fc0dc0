#include "fuzz/support/traffic.h"

#include <stdio.h>

#include "base/parse.h"
#include "base/text.h"
#include "game/lang/encode.h"
#include "game/track/effects.h"
#include "game/track/peer_notes.h"
#include "game/track/profile_switch.h"
#include "game/track/traffic_count.h"
#include "wire/value_text.h"

/* A part's flags. The higher bits are the channel. */
enum {
    SERVER_SENT = 1,
    SECOND_PEER = 2,
    BUILD = 4,
    NOTES = BUILD | SERVER_SENT,
    RELOAD = BUILD | SECOND_PEER,
    CHANNEL_SHIFT = 3
};

static void append_capture(buffer *out, const char *path)
{
    buffer file = {0};
    unsigned direction = 0;
    unsigned channel = 0;
    read_file(path, &file);
    for (char *line = strtok(file.data, "\n"); line; line = strtok(NULL, "\n")) {
        buffer packet = {0};
        if (strncmp(line, "direction: ", 11) == 0)
            direction = line[11] == 's' ? SERVER_SENT : 0;
        if (strncmp(line, "channel: ", 9) == 0)
            channel = (unsigned)(line[9] - '0');
        if (strncmp(line, "hex: ", 5) == 0 && hex_parse(line + 5, &packet))
            append_part(out, direction | channel << CHANNEL_SHIFT, packet.data, packet.size);
        buffer_free(&packet);
    }
    buffer_free(&file);
}

static void append_text_game(buffer *out)
{
    static const struct {
        unsigned flags;
        const char *text;
    } parts[] = {{0, "hello|Mika"},
                 {SERVER_SENT, "at 7,1.5,-2 8,0,1e3\n"},
                 {SERVER_SENT | 1 << CHANNEL_SHIFT,
                  "{\"type\":\"state\",\"players\":{\"7\":{\"stats\":{\"hp\":40}}}}"},
                 {1 << CHANNEL_SHIFT, "{\"type\":\"map\",\"args\":[{\"name\":\"\\u00e9\"}]}"},
                 {2 << CHANNEL_SHIFT, "\1\2\xd8\x3d\xde\x01wide"},
                 {RELOAD, ""},
                 {BUILD, "a|b \"c\""}};
    for (size_t i = 0; i < COUNT(parts); i++)
        append_part(out, parts[i].flags, parts[i].text, strlen(parts[i].text));
}

void traffic_seed(const char *profile_name, const void *head, size_t size, unsigned first_bytes)
{
    static const uint8_t notes[] = {0x61, 'M', 3, 1, 0x61, 'd', 0x60, PT_UINT, 7, 0xf6};
    buffer input = {0};
    if (strstr(profile_name, "kh2coop")) {
        buffer_append(&input, head, size);
        append_capture(&input, "tests/fixtures/kh2coop-v2.txt");
        seed_buffer(&input);
    }
    if (strstr(profile_name, "text-game")) {
        buffer_append(&input, head, size);
        append_text_game(&input);
        seed_buffer(&input);
    }
    for (unsigned first = 0; first < first_bytes; first++) {
        const uint8_t packet[24] = {(uint8_t)first, 1, 2, 'a', 'b'};
        buffer_append(&input, head, size);
        for (unsigned channel = 0; channel < 2; channel++) {
            append_part(&input, channel << CHANNEL_SHIFT, packet, sizeof packet);
            append_part(&input, channel << CHANNEL_SHIFT | SERVER_SENT, packet, sizeof packet);
        }
        append_part(&input, BUILD, "12", 2);
        append_part(&input, NOTES, notes, sizeof notes);
        seed_buffer(&input);
    }
}

static void build_command(const game_command *asked, scope *names, const datum *memory,
                          const char *text)
{
    pt_error error;
    pt_value value;
    buffer packet = {0};
    scope_reset(names, memory, "Mika");
    scope_bind(names, SYMBOL_ADMIN, (datum){.value = pt_text("owner")});
    for (size_t i = 0; i < asked->argument_count; i++)
        scope_bind(names, asked->arguments[i], (datum){.value = pt_text(text)});
    if (asked->is_setting && value_parse(&asked->field, text, &value, &error))
        scope_bind(names, SYMBOL_VALUE, (datum){.value = value});
    for (const step *one = asked->steps; one && one < asked->steps + asked->count; one++) {
        if (step_awaits(one) || !scope_holds(names, &one->only_if))
            continue;
        if (one->kind == STEP_LET)
            scope_bind(names, one->name, scope_evaluate(names, &one->value));
        error.text[0] = '\0';
        if (one->kind == STEP_SEND)
            expect(encode(one->layout, names, &packet, &error) || error.text[0]);
    }
    buffer_free(&packet);
}

static void build_all(scope *names, const datum *memory, bytes body)
{
    char text[PT_MAX_TEXT + 1];
    buffer packet = {0};
    const game_profile *profile = names->profile;
    text_clean(text, sizeof text, (const char *)body.data, body.size);
    for (size_t i = 0; i < profile->command_count; i++)
        build_command(&profile->commands[i], names, memory, text);
    scope_reset(names, NULL, "the gateway");
    if (profile->own_hello)
        encode(profile->own_hello, names, &packet, NULL);
    buffer_free(&packet);
}

static void pass(tracker *state, decoder *reader, tracked_peer *source, const part *next)
{
    buffer trace = {0};
    uint8_t *data = exact_copy(next->body);
    packet_in packet = {.data = data,
                        .size = next->body.size,
                        .channel = next->flags >> CHANNEL_SHIFT,
                        .from = next->flags & SERVER_SENT ? FROM_SERVER : FROM_PLAYER,
                        .memory = source->memory,
                        .trace = next->body.size % 4 ? &trace : NULL};
    decode_result result = decode(reader, &packet);
    if (result == PACKET_IMITATION)
        expect(packet.from == FROM_PLAYER && reader->effect_count == 0);
    size_t in_messages = 0, in_updates = 0;
    for (size_t i = 0; i < reader->run_count; i++)
        in_messages += reader->runs[i].size;
    for (size_t i = 0; i < reader->effect_count; i++)
        in_updates += reader->effects[i].size;
    expect(in_messages <= packet.size && in_updates <= packet.size);
    packet_kinds kinds = {0};
    traffic_count_packet(state, &kinds, source, &packet, reader, result);
    packet_kinds_forget(&kinds);
    effects_apply(state, source, packet.from == FROM_PLAYER, reader);
    free(data);
    buffer_free(&trace);
}

/* Any bytes can be read as notes, and what is written can always be read back. */
static void exchange_notes(tracker *state, tracked_peer *peer, bytes body)
{
    uint8_t notes[256];
    pt_reader untrusted = pt_reader_over(body.data, body.size);
    peer_notes_read(state, peer, &untrusted);
    pt_writer out = pt_writer_over(notes, MIN(7 + 4 * body.size, sizeof notes));
    peer_notes_write(state, peer, &out);
    pt_reader written = pt_reader_over(notes, out.size);
    peer_notes_read(state, peer, &written);
    expect(!out.failed && !written.failed && written.size == 0);
}

static void reload_twice(tracker *state)
{
    static const game_profile *other;
    const game_profile *own = state->profile;
    buffer note = {0};
    other = other ? other : game_profile_load("cube2", NULL);
    profile_switch(state, other, &note);
    profile_switch(state, own, &note);
    buffer_free(&note);
}

void rig_open(rig *self, const game_profile *profile)
{
    static unsigned open_count;
    char name[32];
    snprintf(name, sizeof name, "rig-%u", open_count++);
    pt_agent *agent = pt_agent_create(&(pt_agent_config){.session = name}, NULL);
    expect(agent && tracker_open(&self->state, profile, agent, NULL));
    self->reader = decoder_open(profile);
    self->names = scope_create(profile);
}

void rig_close(rig *self)
{
    free(self->names);
    decoder_close(&self->reader);
    pt_agent_destroy(self->state.agent);
}

void traffic_play(rig *self, bytes input)
{
    tracker *state = &self->state;
    tracker blank = {.profile = state->profile, .agent = state->agent};
    memcpy(blank.type_numbers, state->type_numbers, sizeof blank.type_numbers);
    *state = blank;
    tracked_peer *peers[2];
    for (uint32_t i = 0; i < COUNT(peers); i++) {
        pt_id id = pt_agent_add_peer(state->agent, 0, NULL, "enet");
        peers[i] = tracker_add_peer(state, id, NULL, 2 + i);
        peers[i]->established = true;
    }
    for (part next; take_part(&input, &next); state->now_ms += 100) {
        tracked_peer *source = peers[(next.flags & SECOND_PEER) != 0];
        if (!(next.flags & BUILD))
            pass(state, &self->reader, source, &next);
        else if (next.flags & SERVER_SENT)
            exchange_notes(state, source, next.body);
        else
            build_all(self->names, source->memory, next.body);
        if (next.flags == RELOAD)
            reload_twice(state);
    }
    tracker_publish_counters(state);
    tracker_close(state);
}
