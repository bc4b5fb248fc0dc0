#include "tap/convert.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "app/xalloc.h"
#include "net/transport.h"
#include "os/clock.h"
#include "os/signal.h"
#include "tap/capture/capture.h"
#include "tap/offline_recording.h"
#include "tap/port_counts.h"
#include "tap/tap_session.h"

/* The clock stops here, short of the last time that a recording can hold. */
#define LAST_US ((uint64_t)(OS_LAST_WALL_MS - 86400000) * 1000)

enum {
    MOMENT_MS = 250,                              /* as a console refreshes by default */
    EMPTY_MOMENT_MS = HISTORY_GAP_MS - MOMENT_MS, /* while there are no players */
    /* Frames from several interfaces can be out of order. One that is further back than this means
     * that the clock was set back. */
    REORDERED_US = 1000000,
    /* A longer silence is skipped. It is enough for a follower to give up on any connection. */
    LONGEST_SILENCE_MS = 80000
};

typedef struct converter {
    const convert_config *config;
    const char *name; /* of the capture */
    capture *source;
    tap_session *session; /* NULL until the first frame has given the time */
    offline_recording output;
    convert_summary summary;
    int64_t now_ms, moment_ms;
    uint64_t latest_us;
    uint64_t set_back_us; /* added to the frames' times, so that they keep rising */
    bool had_players;     /* at the last moment */
    bool has_cut_frames;
    port_counts ports;
} converter;

static void set_clock(converter *self, int64_t time_ms)
{
    self->now_ms = MAX(self->now_ms, time_ms);
    self->session->follow.game.tracker.now_ms = (uint64_t)self->now_ms;
}

static bool has_players(const converter *self)
{
    return self->session->follow.game.tracker.peers != NULL;
}

static int64_t next_moment_ms(const converter *self)
{
    return self->moment_ms + (self->had_players || has_players(self) ? MOMENT_MS : EMPTY_MOMENT_MS);
}

/* The recording begins with the first sign of ENet. */
static void record_moment(converter *self, int64_t time_ms)
{
    set_clock(self, time_ms);
    self->moment_ms = self->now_ms;
    tap_session_advance(self->session, (uint64_t)self->now_ms);
    self->had_players = has_players(self);
    if (!self->session->has_enet)
        return;
    game_session_update(&self->session->follow.game);
    self->summary.first_ms = self->summary.first_ms ? self->summary.first_ms : self->now_ms;
    self->summary.last_ms = self->now_ms;
}

/* Records what the last datagrams changed. Each moment needs a millisecond of its own. */
static void record_last_moment(converter *self)
{
    self->session->follow.game.next_counters_ms = 0;
    record_moment(self, MAX(self->now_ms, self->summary.last_ms + 1));
}

static void report_gap(converter *self, const char *what, uint64_t length_us)
{
    char text[128];
    snprintf(text, sizeof text, "the capture's times %s by %.1f s here", what,
             (double)length_us / 1e6);
    tap_session_note_gap(self->session, (uint64_t)self->now_ms);
    follow_session_gap(&self->session->follow, text);
}

static bool is_anyone_playing(const converter *self)
{
    for (const tracked_peer *peer = self->session->follow.game.tracker.peers; peer;
         peer = peer->next)
        if (connection_silence_ms(peer->connection, (uint64_t)self->now_ms) < LINK_SILENT_MS)
            return true;
    return false;
}

/* Players who had already fallen silent are left to time out. If one had not, then the capture was
 * paused or its clock was set forward, and nothing is known of the time between. */
static void skip_silence(converter *self, int64_t until_ms)
{
    int64_t began_ms = self->now_ms;
    bool is_gap = is_anyone_playing(self);
    while (!is_gap && has_players(self) && next_moment_ms(self) < began_ms + LONGEST_SILENCE_MS)
        record_moment(self, next_moment_ms(self));
    record_last_moment(self);
    set_clock(self, until_ms);
    if (is_gap)
        report_gap(self, "jump forward", (uint64_t)(until_ms - began_ms) * 1000);
    record_moment(self, until_ms);
}

/* Runs the session up to a frame's time, and returns that time on the session's clock. */
static uint64_t run_until(converter *self, uint64_t captured_us)
{
    uint64_t time_us = MIN(captured_us + self->set_back_us, LAST_US);
    if (time_us + REORDERED_US < self->latest_us) {
        report_gap(self, "go back", self->latest_us - time_us);
        self->set_back_us += self->latest_us - time_us;
        time_us = self->latest_us;
    }
    self->latest_us = MAX(self->latest_us, time_us);
    int64_t time_ms = (int64_t)(time_us / 1000);
    if (time_ms - self->now_ms > LONGEST_SILENCE_MS)
        skip_silence(self, time_ms);
    while (next_moment_ms(self) <= time_ms)
        record_moment(self, next_moment_ms(self));
    set_clock(self, time_ms);
    return time_us;
}

static bool open_session(converter *self, uint64_t time_us, pt_error *error)
{
    const offline_config offline = {
        .wall_ms = &self->now_ms, .write = offline_recording_write, .user = &self->output};
    game_session_config game = self->config->game;
    game.offline = &offline;
    self->now_ms = self->moment_ms = MAX((int64_t)(MIN(time_us, LAST_US) / 1000), 1);
    self->session = tap_session_open(&game, self->config->port, error);
    return self->session != NULL;
}

static bool refuse_snap_length(const converter *self, pt_error *error)
{
    return fail(error,
                "the snap length of %s cut its datagrams short, so they cannot be followed; "
                "capture whole packets, as tcpdump -s 0 does",
                self->name);
}

static bool read_frame(converter *self, captured_frame *frame, pt_error *error)
{
    udp_datagram datagram;
    if (!self->session && !open_session(self, frame->time_us, error))
        return false;
    frame->time_us = run_until(self, frame->time_us);
    self->has_cut_frames |= frame->is_cut;
    frame_content content = frame_parse(&self->session->parser, frame, &datagram);
    if (content == FRAME_OTHER)
        return true;
    port_counts_add(&self->ports, &datagram);
    if (!udp_datagram_has_port(&datagram, self->config->port))
        return true;
    if (content == FRAME_CUT_DATAGRAM)
        return refuse_snap_length(self, error);
    self->summary.datagrams++;
    tap_session_read(self->session, &datagram);
    if (self->session->has_enet && !self->summary.first_ms)
        record_moment(self, self->now_ms);
    return true;
}

static void explain_no_enet(const converter *self, pt_error *error)
{
    uint16_t port = self->config->port;
    uint64_t to = self->ports.to[port], from = self->ports.from[port];
    buffer text = {0}, others = {0};
    port_counts_describe(&self->ports, port, &others);
    buffer_printf(&text, "%s has no ENet on UDP port %u", self->name, port);
    if (to || from)
        buffer_printf(&text, ", in %" PRIu64 " datagrams to it and %" PRIu64 " from it", to, from);
    if (others.size)
        buffer_printf(&text, "; its %sUDP ports (and datagrams) are %s", to || from ? "other " : "",
                      others.data);
    else if (!to && !from)
        buffer_puts(&text, self->session ? "; it has no UDP at all" : "; it has no packets");
    if (!others.size && !to && !from && self->has_cut_frames)
        refuse_snap_length(self, error);
    else
        error_set(error, "%s", buffer_text(&text));
    buffer_free(&text);
    buffer_free(&others);
}

/* `ending` is why the capture was not read to its end, or "". */
static bool finish(converter *self, const char *ending, pt_error *error)
{
    if (!self->session || !self->session->has_enet) {
        explain_no_enet(self, error);
        return *ending ? fail_in(error, "%s; before that, ", ending) : false;
    }
    follow_session *follow = &self->session->follow;
    uint64_t incomplete = self->session->parser.fragments.incomplete;
    if (incomplete)
        follow_session_warn(follow, "gap",
                            "missed datagrams that lack some of their IP fragments: %" PRIu64
                            ". A capture filter on the port keeps only the first of each",
                            incomplete);
    if (*ending)
        follow_session_warn(follow, "gap", "%s; the recording has what came before", ending);
    record_last_moment(self);
    return true;
}

static bool read_all(converter *self, pt_error *error)
{
    pt_error ending = {0};
    captured_frame frame;
    while (!self->output.failed && !os_stop_requested() &&
           capture_next(self->source, &frame, &ending) == CAPTURE_FRAME)
        if (!read_frame(self, &frame, error))
            return false;
    if (os_stop_requested())
        error_set(&ending, "stopped before the end of %s", self->name);
    return finish(self, ending.text, error);
}

static bool check_output(const convert_config *config, pt_error *error)
{
    os_file *existing = os_file_open(config->recording_path);
    bool is_input = existing && os_file_is_at(existing, config->capture_path);
    os_file_close(existing);
    if (is_input)
        return fail(error, "%s is the capture itself; choose another name for the recording",
                    config->recording_path);
    return recorder_check_path(config->recording_path, config->replace, error);
}

static exit_status convert(converter *self, pt_error *error)
{
    const convert_config *config = self->config;
    offline_recording_open(&self->output, config->recording_path, config->replace);
    bool ok = read_all(self, error);
    tap_session_close(self->session);
    if (!offline_recording_close(&self->output, ok, error))
        return self->output.is_created ? STATUS_FAILED : STATUS_USAGE;
    if (!ok && self->output.is_created)
        error_prefix(error, "%s has only the first part: ", config->recording_path);
    return ok ? STATUS_DONE : STATUS_USAGE;
}

exit_status tap_convert(const convert_config *config, convert_summary *out, pt_error *error)
{
    converter *self = xcalloc(1, sizeof *self);
    self->config = config;
    self->name = capture_file_name(config->capture_path);
    self->source = capture_open_file(config->capture_path, error);
    exit_status status =
        self->source && check_output(config, error) ? convert(self, error) : STATUS_USAGE;
    *out = self->summary;
    capture_close(self->source);
    free(self);
    return status;
}
