#include "session/server/join/logins.h"

#include <inttypes.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

#include "base/text.h"
#include "base/util.h"
#include "session/server/accounts/accounts.h"
#include "session/server/core/events.h"
#include "session/server/core/server_peer.h"
#include "session/server/join/admission.h"

enum {
    MOST_WAITING = 64,
    MOST_WAITING_PER_ORIGIN = 16,
    DEFAULT_ACCOUNTS = 10000,
    DEFAULT_MEMORY_KIB = 65536,
    WRITE_EVERY_MS = 1000
};

#define NO_MEMORY "the session has no memory to check a secret with"

/* It outlasts a peer that hangs up, whose wrong guess must still count. */
typedef struct attempt {
    struct attempt *prev, *next;
    pt_id peer;
    login_origin from;
    bool favoured; /* it goes before those that are not */
    char name[ACCOUNT_NAME_SIZE], key[ACCOUNT_KEY_SIZE];
    login_secret secret;
} attempt;

/* Of the first attempt. A claim holds only once it is on disk. */
typedef enum attempt_stage {
    ATTEMPT_WAITING,
    ATTEMPT_HASHING,
    ATTEMPT_TO_WRITE,
    ATTEMPT_WRITING
} attempt_stage;

typedef struct logins {
    account_book book;
    password_hasher *hasher;
    login_limits limits;
    size_t max_accounts;
    attempt *attempts;
    attempt_stage stage;
    uint64_t write_due_ms;
    bool write_failing, write_warned;
} logins;

bool logins_open(pt_session *session, const pt_session_config *config, pt_error *error)
{
    uint32_t memory_kib = config->login_memory_kib ? config->login_memory_kib : DEFAULT_MEMORY_KIB;
    if (!config->logins)
        return true;
    if (!config->state_dir || !*config->state_dir)
        return fail(error, "logins need a state_dir, for the accounts and the session's key");
    if (memory_kib < PASSWORD_HASH_LEAST_KIB || memory_kib > PASSWORD_HASH_MOST_KIB)
        return fail(error, "login_memory_kib must be %d to %d, not %u", PASSWORD_HASH_LEAST_KIB,
                    PASSWORD_HASH_MOST_KIB, memory_kib);
    logins *self = session->logins = calloc(1, sizeof *self);
    if (!self)
        return fail_memory(error);
    session->accounts = &self->book;
    self->max_accounts = config->max_accounts ? config->max_accounts : DEFAULT_ACCOUNTS;
    return accounts_open(&self->book, config->state_dir, error) &&
           ((self->hasher = password_hash_open(memory_kib)) ||
            fail(error, "cannot start a thread for logins"));
}

static void discard(logins *self, attempt *login)
{
    DL_DELETE(self->attempts, login);
    sodium_memzero(login, sizeof *login);
    free(login);
}

static void discard_first(logins *self)
{
    discard(self, self->attempts);
    self->stage = ATTEMPT_WAITING;
}

void logins_close(pt_session *session)
{
    logins *self = session->logins;
    if (!self)
        return;
    password_hash_close(self->hasher);
    while (self->attempts)
        discard_first(self);
    pt_error trouble;
    bool saved = accounts_close(&self->book, &trouble);
    free(self);
    session->logins = NULL;
    session->accounts = NULL;
    if (!saved)
        events_emit(session, "accounts", NULL, "the last changes to the accounts are lost: %s",
                    trouble.text);
}

static void turn_away(pt_session *session, server_peer *peer, const char *advice, const char *text)
{
    if (peer)
        server_peer_reject(session, peer, PT_REASON_ADMISSION_REJECTED, advice, text);
}

static void cannot(pt_session *session, server_peer *peer, const char *text)
{
    turn_away(session, peer, "The fault is on the session's side: check its memory and its disk.",
              text);
}

static bool read_attempt(attempt *out, const account_book *book, const server_peer *peer,
                         message *hello, pt_error *why)
{
    pt_reader *value = get_key(hello, JOIN_SECRET);
    size_t size = 0;
    const uint8_t *secret = value ? pt_read_bytes(value, &size) : NULL;
    if (size == 0 || !peer->given_name || !*peer->given_name)
        return fail(why, "this session has logins, and needs a name and a secret");
    if (size > sizeof out->secret.bytes)
        return fail(why, "a secret is at most %zu bytes", sizeof out->secret.bytes);
    if (!accounts_key(book, peer->given_name, out->key, why))
        return false;
    out->peer = peer->entry.id;
    out->from = login_limits_origin(peer->conn);
    text_copy(out->name, sizeof out->name, peer->given_name);
    memcpy(out->secret.bytes, secret, size);
    out->secret.size = size;
    return true;
}

static server_peer *peer_of(const pt_session *session, const attempt *login)
{
    server_peer *peer = id_map_find(&session->peers, login->peer);
    return peer && peer->conn ? peer : NULL;
}

/* Drops the peer if it may not try now. */
static bool within_limits(pt_session *session, server_peer *peer, const attempt *login)
{
    logins *self = session->logins;
    const account *known = accounts_find(&self->book, login->key);
    pt_error why;
    if (!known && accounts_count(&self->book) >= self->max_accounts) {
        turn_away(session, peer, "Raise max_accounts, or remove old accounts.",
                  "this session has no room for another account");
        return false;
    }
    uint64_t wait_ms =
        known ? login_limits_guess_wait(&self->limits, &login->from, &known->guard, session->now_ms)
              : login_limits_claim_wait(&self->limits, &login->from, session->now_ms);
    if (!wait_ms || peer->local)
        return true;
    error_set(&why, "too many %s; try again in %" PRIu64 " s",
              known ? "wrong secrets" : "new names", (wait_ms + 999) / 1000);
    turn_away(session, peer, "Have the player wait. If it goes on, consider banning the address.",
              why.text);
    return false;
}

/* An origin has one favour at a time, or accounts of its own would let it fill the queue. */
static bool earns_favour(const logins *self, const attempt *login)
{
    const account *known = accounts_find(&self->book, login->key);
    for (const attempt *each = self->attempts; each; each = each->next)
        if (each->favoured && strcmp(each->from.text, login->from.text) == 0)
            return false;
    return known && strcmp(known->guard.home, login->from.text) == 0;
}

static void say_busy(pt_session *session, server_peer *peer)
{
    turn_away(session, peer, "Have the player join again.",
              "too many logins are waiting; try again in a few seconds");
}

/* In a full queue, a favoured login takes the place of the last that is not. */
static bool find_room(pt_session *session, const attempt *login)
{
    logins *self = session->logins;
    attempt *last = NULL;
    size_t all = 0;
    size_t own = 0;
    for (attempt *each = self->attempts; each; each = each->next, all++) {
        own += strcmp(each->from.text, login->from.text) == 0;
        last = each;
    }
    if (!login->favoured && !login->from.loopback && own >= MOST_WAITING_PER_ORIGIN)
        return false;
    if (all < MOST_WAITING)
        return true;
    if (!login->favoured || last->favoured)
        return false;
    server_peer *displaced = peer_of(session, last);
    discard(self, last);
    say_busy(session, displaced);
    return true;
}

/* Drops the peer if its origin has had its share of the hasher. */
static bool within_ration(pt_session *session, server_peer *peer, const attempt *login)
{
    uint64_t wait_ms =
        login_limits_hash_wait(&session->logins->limits, &login->from, session->now_ms);
    pt_error why;
    if (!wait_ms || peer->local)
        return true;
    error_set(&why, "too many logins from this address; try again in %" PRIu64 " s",
              (wait_ms + 999) / 1000);
    turn_away(session, peer, "Have the player wait. If it goes on, consider banning the address.",
              why.text);
    return false;
}

/* The first keeps its place, since its work may have begun. */
static void insert(logins *self, attempt *login)
{
    attempt *behind = login->favoured && self->attempts ? self->attempts->next : NULL;
    while (behind && behind->favoured)
        behind = behind->next;
    DL_PREPEND_ELEM(self->attempts, behind, login); /* before NULL is at the end */
}

/* Takes the attempt, or drops its peer. */
static bool enqueue(pt_session *session, server_peer *peer, attempt *login)
{
    logins *self = session->logins;
    if (!within_limits(session, peer, login) || !within_ration(session, peer, login))
        return false;
    login->favoured = earns_favour(self, login);
    if (!find_room(session, login)) {
        say_busy(session, peer);
        return false;
    }
    login_limits_count_hash(&self->limits, &login->from, session->now_ms);
    insert(self, login);
    return true;
}

void logins_begin(pt_session *session, server_peer *peer, message *hello)
{
    pt_error why;
    attempt *login = calloc(1, sizeof *login);
    peer->reached = REACHED_LOGIN;
    peer->join.deadline_ms = session->now_ms + session->admission_timeout_ms;
    if (!login) {
        cannot(session, peer, NO_MEMORY);
    } else if (!read_attempt(login, session->accounts, peer, hello, &why)) {
        turn_away(session, peer, "Have the player join with a plain name and a secret.", why.text);
    } else if (enqueue(session, peer, login)) {
        return;
    }
    if (login)
        sodium_memzero(login, sizeof *login);
    free(login);
}

/* Only now is the account shown, so that a ban on an impostor does not hit its owner. */
static void let_in(pt_session *session, server_peer *peer, account *own)
{
    if (!peer)
        return;
    peer->account = own;
    admission_set_name(session, peer, own->name);
    if (session->agent)
        pt_agent_set_peer_account(session->agent, peer->entry.id, own->name);
    admission_proceed(session, peer);
}

static bool claim(pt_session *session, const attempt *login, const char *hash)
{
    logins *self = session->logins;
    server_peer *peer = peer_of(session, login);
    pt_error why;
    login_limits_count_claim(&self->limits, &login->from, session->now_ms);
    if (!peer)
        return false;
    if (accounts_add(&self->book, login->name, hash, login->from.text, &why))
        return true;
    cannot(session, peer, why.text);
    return false;
}

static void note_home(logins *self, account *own, const login_origin *from)
{
    if (strcmp(own->guard.home, from->text) == 0)
        return;
    memcpy(own->guard.home, from->text, sizeof own->guard.home);
    accounts_save(&self->book, own, NULL); /* it holds until a restart even if that fails */
}

static void collect_hash(pt_session *session, logins *self, const attempt *login)
{
    char hash[SECRET_HASH_SIZE];
    hash_outcome outcome = password_hash_collect(self->hasher, hash);
    if (outcome == HASH_PENDING)
        return;
    server_peer *peer = peer_of(session, login);
    account *known = accounts_find(&self->book, login->key);
    if (outcome == HASH_MADE && claim(session, login, hash)) {
        self->stage = ATTEMPT_TO_WRITE;
        return;
    }
    if (outcome == HASH_RIGHT) {
        note_home(self, known, &login->from);
        let_in(session, peer, known);
    } else if (outcome == HASH_WRONG) {
        login_limits_count_wrong(&self->limits, &login->from, &known->guard, session->now_ms);
        turn_away(session, peer,
                  "The name is taken. Its owner needs its secret; others, another name.",
                  "wrong secret for that name; if the name is not yours, choose another");
    } else if (outcome == HASH_FAILED) {
        login_limits_refund_hash(&self->limits, &login->from);
        cannot(session, peer, NO_MEMORY);
    }
    discard_first(self);
}

static void collect_write(pt_session *session)
{
    logins *self = session->logins;
    pt_error trouble;
    bool saved;
    if (!account_file_collect(self->book.file, &saved, &trouble))
        return;
    bool failed = !saved;
    bool warned = saved && *trouble.text;
    if (warned && !self->write_warned)
        events_emit(session, "accounts", NULL, "%s", trouble.text);
    self->write_warned = warned;
    if (failed != self->write_failing)
        events_emit(session, "accounts", NULL, "%s%s",
                    failed ? "the accounts are not being saved: " : "the accounts are saved again",
                    failed ? trouble.text : "");
    self->write_failing = failed;
    if (!self->attempts || self->stage != ATTEMPT_WRITING)
        return;
    server_peer *peer = peer_of(session, self->attempts);
    account *claimed = accounts_find(&self->book, self->attempts->key);
    if (failed) {
        accounts_remove(&self->book, claimed);
        cannot(session, peer, "the session could not store the new account");
    } else {
        let_in(session, peer, claimed);
    }
    discard_first(self);
}

static void start_attempt(pt_session *session, logins *self, attempt *login)
{
    server_peer *peer = peer_of(session, login);
    if (!peer || !within_limits(session, peer, login)) {
        discard_first(self);
        return;
    }
    const account *known = accounts_find(&self->book, login->key);
    password_hash_start(self->hasher, &login->secret, known ? known->hash : "");
    sodium_memzero(&login->secret, sizeof login->secret);
    self->stage = ATTEMPT_HASHING;
}

void logins_poll(pt_session *session)
{
    logins *self = session->logins;
    if (!self)
        return;
    collect_write(session);
    if (self->attempts && self->stage == ATTEMPT_HASHING)
        collect_hash(session, self, self->attempts);
    while (self->attempts && self->stage == ATTEMPT_WAITING)
        start_attempt(session, self, self->attempts);
    bool claiming = self->stage == ATTEMPT_TO_WRITE;
    if ((claiming || session->now_ms >= self->write_due_ms) &&
        account_file_write(self->book.file)) {
        self->write_due_ms = session->now_ms + WRITE_EVERY_MS;
        self->stage = claiming ? ATTEMPT_WRITING : self->stage;
    }
}

bool logins_working(const pt_session *session)
{
    const logins *self = session->logins;
    return self && (password_hash_working(self->hasher) || account_file_working(self->book.file));
}
