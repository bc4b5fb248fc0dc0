/* The dashboard's state, and the steps between its states that keys and clicks share. */
#ifndef TUI_STATE_DASHBOARD_H
#define TUI_STATE_DASHBOARD_H

#include "app/xalloc.h"
#include "console/fleet/fleet.h"
#include "tui/state/keymap.h"
#include "tui/state/playback.h"
#include "tui/state/saving.h"
#include "tui/state/status_message.h"
#include "tui/state/view_state.h"
#include "tui/widgets/editor.h"

typedef enum showing {
    SHOWING_TABLE,
    SHOWING_DETAIL,
    SHOWING_FIELD,
    SHOWING_COMPARISON,
    SHOWING_HELP
} showing;

/* A prompt or a dialog. It takes every key until it closes. */
typedef struct modal modal;
struct modal {
    void (*press)(dashboard *self, modal *open, keystroke key);
    /* It only adds to a line, and never submits one. May be NULL. */
    void (*paste)(dashboard *self, modal *open, const char *text);
    /* `foot` is the last two lines of the screen. */
    void (*draw)(dashboard *self, modal *open, area body, area foot);
    void (*release)(modal *open); /* frees what it holds; may be NULL */
    bool dims;                    /* the body behind it */
};

typedef void (*click_handler)(dashboard *self, size_t which);

typedef struct clickable {
    int x, y, end;
    click_handler run;
    size_t which;
} clickable;

/* A request that was sent, and how messages about it start. */
typedef struct sent_command {
    uint64_t number;
    char label[160];
} sent_command;

enum { COMMANDS_REMEMBERED = 64 }; /* the answer to an older one is shown without its label */

struct dashboard {
    const profile *settings;
    target target;
    const target *next_target; /* the session that the user has asked for in place of that one */
    key_pair user_key;         /* read once, so that no later link waits for the disk */
    keymap keys;
    terminal *screen;
    client *client;          /* NULL in a replay */
    fleet *fleet;            /* NULL until the Sessions view is first opened */
    pt_id current_fleet_row; /* among those */
    playback playback;
    saving saves;
    const session_mirror
        *past; /* shown in place of the live model; NULL unless paused, or in a replay */
    bool hide_addresses;
    bool quitting;
    bool changed; /* by something that should be painted at once */

    view_state *view_states; /* one for each of `views` */
    size_t current;
    showing showing;
    pt_id detail; /* the row that SHOWING_DETAIL is about */
    size_t field; /* chosen in a record's detail */
    int scroll_top;
    modal *modal;
    editor command_line, filter_line;
    status_message message;
    sent_command sent[COMMANDS_REMEMBERED];
    size_t sent_count;

    /* What the last picture held. */
    int visible_lines, total_lines;
    int field_line; /* on the page of a record */
    clickable *clickables;
    size_t clickable_count;
    watch_list watched_records, watched_peers; /* the records and the peers on screen */
};

/* Needs no terminal and no link. Free it either way. */
bool dashboard_init(dashboard *self, const profile *settings, const target *where, pt_error *error);
void dashboard_free(dashboard *self);
void dashboard_handle(dashboard *self, const input *event);

/* The model that the views show. Commands always go by the live one. */
const session_mirror *dashboard_shown(const dashboard *self);
/* In a replay, these give the shown model and CLIENT_LIVE. */
const session_mirror *dashboard_live(const dashboard *self);
client_state dashboard_client_state(const dashboard *self);
/* Has every table rebuilt before it is next drawn. */
void dashboard_invalidate(dashboard *self);
cell_source dashboard_source(const dashboard *self, const void *row);
view_state *dashboard_view(const dashboard *self);
view_state *dashboard_view_of(const dashboard *self, const view *kind);
/* Whether a row's detail, or one of its fields, is open. */
bool dashboard_in_detail(const dashboard *self);
/* The peer that the selected or open row is about, even one that has left; 0 if there is none. */
pt_id dashboard_chosen_peer(const dashboard *self);
/* The record whose detail or field is open; NULL if none is, or it has no fields. */
const mirror_record *dashboard_open_record(const dashboard *self);

/* Between two links: forgets what was about the last session. */
void dashboard_turn_to_next(dashboard *self);
void dashboard_switch(dashboard *self, size_t view_number);
void dashboard_open(dashboard *self, showing wanted);
void dashboard_open_detail(dashboard *self);
/* Moves the selection, or scrolls the page that is open. */
void dashboard_move(dashboard *self, int lines);
/* Takes over a modal from malloc(), and closes the one before. NULL only closes. */
void dashboard_set_modal(dashboard *self, modal *open);

/* While drawing: makes the columns from a pen up to `end` answer to a click. */
void dashboard_clickable(dashboard *self, const line_writer *from, int end, click_handler run,
                         size_t which);
/* While drawing: notes that a record, or a peer, is on screen. */
void dashboard_watch_record(dashboard *self, pt_id record);
void dashboard_watch_peer(dashboard *self, pt_id peer);

#endif
