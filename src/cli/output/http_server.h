/* Serves one page over HTTP from the caller's loop, through libmicrohttpd. It never waits. */
#ifndef CLI_OUTPUT_HTTP_SERVER_H
#define CLI_OUTPUT_HTTP_SERVER_H

#include "base/buffer.h"

typedef struct page_server page_server;

typedef struct served_page {
    const char *path, *content_type;
    void (*write)(void *user, buffer *out); /* runs in page_server_update(), for each request */
    void *user;
} served_page;

/* `address` is HOST:PORT, and port 0 takes a free one. */
page_server *page_server_open(const char *address, served_page page, pt_error *error);
void page_server_close(page_server *self);
/* The address that it is bound to. */
const char *page_server_address(const page_server *self);

/* Call it when the socket is readable, and otherwise within the time that it returns. */
uint64_t page_server_update(page_server *self, uint64_t now_ms);
pt_socket page_server_socket(const page_server *self);

#endif
