/* Parses a datagram as a discovery query and as an answer. No socket is opened. */
#include "base/text.h"
#include "base/util.h"
#include "fuzz/support/harness.h"
#include "session/discovery/lan.h"

static const lan_nonce asked = {{1, 2, 3, 4, 5, 6, 7, 8}};
static ENetAddress neighbour;
static ENetAddress ports[LAN_TRANSPORTS];

void fuzz_prepare(void)
{
    const pt_found about = {.id = 9,
                            .name = "caves",
                            .players = 1,
                            .max_players = 4,
                            .login = true,
                            .build = "1.4",
                            .content = "base",
                            .mod = "none",
                            .map = "jun:pit",
                            .gamemode = "jun:tag"};
    uint8_t data[LAN_QUESTION_SIZE];
    expect(lan_address_parse("10.0.0.2", &neighbour, NULL));
    ports[0].port = 7782;
    ports[1] = ports[2] = neighbour;
    lan_question_write(&asked, data);
    seed(data, sizeof data);
    seed(data, lan_answer_write(&asked, &about, ports, data));
}

/* A parsed answer must encode again within the size limit, and parse to the same values. */
static void check_answer(const pt_found *found)
{
    const char *const texts[] = {found->name, found->build, found->content,
                                 found->mod,  found->map,   found->gamemode};
    const char *const addresses[] = {found->udp, found->tcp, found->ws};
    for (size_t i = 0; i < COUNT(texts); i++)
        expect(utf8_valid_prefix(texts[i], strlen(texts[i])) == strlen(texts[i]));
    for (size_t i = 0; i < COUNT(addresses); i++) {
        ENetAddress at;
        expect(!*addresses[i] ||
               (lan_address_parse(addresses[i], &at, NULL) && !address_is_loopback(&at)));
    }
    uint8_t data[LAN_QUESTION_SIZE];
    pt_found again;
    size_t size = lan_answer_write(&asked, found, ports, data);
    expect(lan_answer_read(data, size, &asked, &neighbour, &again));
    expect(again.id == found->id && again.players == found->players &&
           strcmp(again.name, found->name) == 0);
}

void fuzz_one(bytes input)
{
    uint8_t *data = exact_copy(input);
    lan_nonce nonce;
    pt_found found;
    bool is_question = lan_question_read(data, input.size, &nonce);
    expect(!is_question || input.size >= LAN_QUESTION_SIZE);
    if (lan_answer_read(data, input.size, &asked, &neighbour, &found)) {
        expect(!is_question);
        check_answer(&found);
    }
    free(data);
}
