/* The state that reports.c and report_transfers.c share. */
#ifndef AGENT_REPORTS_REPORT_STATE_H
#define AGENT_REPORTS_REPORT_STATE_H

#include "agent/core/state.h"
#include "agent/reports/report_reader.h"
#include "agent/reports/report_writer.h"

typedef enum transfer_stage {
    TRANSFER_UNUSED,
    TRANSFER_QUEUED,
    TRANSFER_READING,
    TRANSFER_SENDING
} transfer_stage;

/* One console's query, from its arrival until its answer has been sent. */
typedef struct report_transfer {
    transfer_stage stage;
    uint8_t client_id[ADMIN_CLIENT_ID_SIZE]; /* with `opened_ms`, which connection asked */
    uint64_t opened_ms;
    uint64_t request;
    report_query query;
    buffer answer;
    size_t sent;
    uint64_t sent_ms;
    uint64_t link_bytes; /* all that the console had been sent at the last update */
    uint64_t owed;       /* bytes that may go although the link is full */
} report_transfer;

typedef struct report_store {
    char *folder;
    bool chosen; /* the game named the folder, so other sessions may use it too */
    report_writer writer;
    report_transfer transfers[MAX_CONSOLES]; /* by the number of the console's bit */
    workqueue read_queue;
    report_reading reading; /* for transfers[reading_for], while the queue has a job */
    size_t reading_for;
    size_t first_served;
} report_store;

#endif
