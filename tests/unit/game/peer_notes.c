/* What is learned about a connection survives being saved, even under a changed game profile. */
#include "support/unit.h"

#include "game/track/effects.h"
#include "game/track/peer_notes.h"

#define HELLO                                                                                      \
    "[game]\nname = test\n[enum Team]\n1 = red\n"                                                  \
    "[packet Hello]\nfrom = player\nnick = str8\nseat = u8\nside = u8 as Team\nmotto = text\n"     \
    "peer name = nick\npeer slot = seat\npeer team = side\n"

typedef struct rig {
    game_profile *profile;
    tracker state;
    tracked_peer *peer;
} rig;

static rig *rig_open(const char *text)
{
    rig *self = calloc(1, sizeof *self);
    ini_file file;
    require(self && ini_read_text("g.ini", text, strlen(text), &file, NULL));
    self->profile = game_profile_compile(&file, NULL);
    ini_free(&file);
    pt_agent *agent = pt_agent_create(&(pt_agent_config){.admin = "127.0.0.1:0"}, NULL);
    require(self->profile && agent && tracker_open(&self->state, self->profile, agent, NULL));
    self->peer = tracker_add_peer(&self->state, pt_agent_add_peer(agent, 0, NULL, "enet"), NULL, 9);
    return self;
}

static void rig_close(rig *self)
{
    tracker_close(&self->state);
    pt_agent_destroy(self->state.agent);
    game_profile_free(self->profile);
    free(self);
}

static pt_reader notes_of_mika(uint8_t *notes, size_t room)
{
    static const char hello[] = "\4Mika\3\1the motto that is far too long for the room";
    rig *self = rig_open(HELLO "remember words = motto\nremember colour = side\n");
    decoder reader = decoder_open(self->profile);
    decode(&reader, &(packet_in){.data = (const uint8_t *)hello,
                                 .size = strlen(hello),
                                 .from = FROM_PLAYER,
                                 .memory = self->peer->memory});
    effects_apply(&self->state, self->peer, true, &reader);
    pt_writer out = pt_writer_over(notes, room);
    peer_notes_write(&self->state, self->peer, &out);
    assert_false(out.failed);
    decoder_close(&reader);
    rig_close(self);
    return pt_reader_over(notes, out.size);
}

static void assert_remembers(const rig *self, const char *name, const char *wanted)
{
    buffer shown = {0};
    for (size_t i = 0; i < self->profile->symbol_count; i++)
        if (strcmp(self->profile->symbols[i].name, name) == 0)
            datum_append(&shown, &self->peer->memory[self->profile->symbols[i].memory]);
    assert_string_equal(buffer_text(&shown), wanted);
    buffer_free(&shown);
}

TEST(values_are_restored_by_name)
{
    uint8_t notes[200];
    pt_reader in = notes_of_mika(notes, sizeof notes);
    rig *self = rig_open(HELLO "remember colour = side\nremember added = seat\n");
    peer_notes_read(&self->state, self->peer, &in);
    assert_true(!in.failed && in.size == 0);
    assert_string_equal(self->peer->name, "Mika");
    assert_ptr_equal(tracker_find_in_slot(&self->state, 3), self->peer);
    assert_string_equal(pairs_find(&self->peer->details, "team")->as.text, "red");
    assert_remembers(self, "colour", "red");
    assert_remembers(self, "added", "-");
    rig_close(self);
}

TEST(only_whole_items_are_left_out)
{
    uint8_t notes[200];
    for (size_t room = 7; room <= 60; room += room < 12 ? 1 : 12) {
        pt_reader in = notes_of_mika(notes, room);
        rig *self = rig_open(HELLO "remember words = motto\nremember colour = side\n");
        peer_notes_read(&self->state, self->peer, &in);
        assert_true(!in.failed && in.size == 0);
        assert_int_equal(self->peer->slot, 3);
        assert_int_equal(self->peer->name != NULL, room >= 11);
        assert_remembers(self, "words", "-");
        if (room == 60)
            assert_remembers(self, "colour", "red");
        rig_close(self);
    }
}

TEST(notes_that_are_cut_short_fail_the_reader)
{
    uint8_t notes[200];
    size_t whole = notes_of_mika(notes, sizeof notes).size;
    rig *self = rig_open(HELLO);
    for (size_t size = 0; size < whole; size++) {
        pt_reader in = pt_reader_over(notes, size);
        peer_notes_read(&self->state, self->peer, &in);
        assert_true(in.failed);
    }
    rig_close(self);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_restored_by_name),
        cmocka_unit_test(only_whole_items_are_left_out),
        cmocka_unit_test(notes_that_are_cut_short_fail_the_reader),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
