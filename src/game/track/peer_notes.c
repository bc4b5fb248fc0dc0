#include "game/track/peer_notes.h"

#include "base/parse.h"
#include "base/util.h"
#include "wire/message.h"

/* In CBOR: the name or null, the slot, any number of notes, then null. A note is five items: its
 * use, its name, the name of its labels or "", the kind of its value, and the value. */
enum { NOTE_REMEMBERED, NOTE_DETAIL };
enum { SLOT_SIZE = 5, END_SIZE = 1 };

/* Keeps what `attempt` added to `out`, if it fitted and leaves `reserve` bytes. */
static bool keep_if_room(pt_writer *out, const pt_writer *attempt, size_t reserve)
{
    if (attempt->failed || attempt->capacity - attempt->size < reserve)
        return false;
    *out = *attempt;
    return true;
}

static void write_note(pt_writer *out, unsigned use, const char *name, const datum *noted)
{
    pt_writer attempt = *out;
    if (noted->value.kind == PT_NONE)
        return;
    pt_write_uint(&attempt, use);
    write_string(&attempt, name);
    write_string(&attempt, noted->labels ? noted->labels->name : "");
    pt_write_uint(&attempt, noted->value.kind);
    value_write(&attempt, &noted->value);
    keep_if_room(out, &attempt, END_SIZE);
}

void peer_notes_write(const tracker *self, const tracked_peer *peer, pt_writer *out)
{
    const game_profile *profile = self->profile;
    pt_writer attempt = *out;
    pt_value name = pt_text(peer->name);
    value_write(&attempt, &name);
    if (!keep_if_room(out, &attempt, SLOT_SIZE + END_SIZE))
        pt_write_null(out);
    pt_write_int(out, peer->slot);
    for (const symbol_info *one = profile->symbols; one < profile->symbols + profile->symbol_count;
         one++)
        if (one->memory >= 0)
            write_note(out, NOTE_REMEMBERED, one->name, &peer->memory[one->memory]);
    for (size_t i = 0; i < peer->details.count; i++)
        write_note(out, NOTE_DETAIL, peer->details.items[i].name,
                   &(datum){.value = peer->details.items[i].value});
    pt_write_null(out);
}

static void read_note(tracker *self, tracked_peer *peer, pt_reader *in)
{
    char name[PT_MAX_NAME + 1];
    char labels[PT_MAX_NAME + 1];
    text_space space;
    uint64_t use = pt_read_uint(in);
    read_string(in, name, sizeof name);
    read_string(in, labels, sizeof labels);
    uint64_t kind = pt_read_uint(in);
    if (kind == PT_NONE || kind == PT_ENUM || kind > PT_VEC4 || !name_valid(name, "")) {
        in->failed = true;
        return;
    }
    pt_value value = value_read(in, (pt_kind)kind, &space);
    if (in->failed)
        return;
    if (use == NOTE_REMEMBERED)
        memory_store_by_name(self->profile, peer->memory, name, value, labels);
    else if (use == NOTE_DETAIL)
        tracker_report_detail(self, peer, name, value);
}

void peer_notes_read(tracker *self, tracked_peer *peer, pt_reader *in)
{
    text_space space;
    pt_value name = value_read(in, PT_TEXT, &space);
    int64_t slot = pt_read_int(in);
    if (in->failed)
        return;
    if (name.kind == PT_TEXT)
        tracker_report_name(self, peer, name.as.text);
    if (slot >= 0)
        tracker_report_slot(self, peer, slot);
    while (!in->failed && !pt_read_null(in))
        read_note(self, peer, in);
}
