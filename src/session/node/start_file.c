#include "session/node/start_file.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "config/options.h"
#include "net/address.h"
#include "peertop/node.h"

enum { MODE_HOST, MODE_SERVER, MODE_CLIENT, MODE_STANDALONE };

typedef struct start_options {
    int mode;
    char *address;
    int64_t port;
} start_options;

typedef bool (*start_function)(pt_node *, const pt_node_config *, pt_error *);

static bool check_host(const char *text, pt_error *error)
{
    if (!strpbrk(text, ": \t") && strlen(text) < HOST_SIZE)
        return true;
    return fail(error, "\"%s\" must be a name or an IPv4 address alone; the port has its own key",
                text);
}

static const option start_table[] = {
    {OPTION("mode", OPTION_CHOICE, start_options, mode),
     .choices = "host,server,client,standalone"},
    {OPTION("address", OPTION_TEXT, start_options, address), .check = check_host},
    {OPTION("port", OPTION_NUMBER, start_options, port), .initial = "7782", .most = UINT16_MAX},
    {0}};

/* Other sections are ignored, since the file may be the game's own. Always free `out`. */
static bool read_start(const ini_file *file, start_options *out, pt_error *error)
{
    const ini_section *section = ini_find_section(file, "start");
    if (!options_init(start_table, out, error))
        return false;
    if (!section)
        return fail(error, "%s: there is no [start] section; add one with a mode", file->path);
    if (!options_read(start_table, out, section, error))
        return false;
    if (out->mode < 0)
        return ini_fail(error, section, section->line,
                        "[start] needs a mode: host, server, client or standalone");
    if (out->mode == MODE_CLIENT && out->port == 0)
        return ini_fail(error, section, ini_find(section, "port")->line,
                        "a client needs the session's port, not 0");
    if (out->address)
        return true;
    return option_set(options_find(start_table, "address"), out, "address",
                      out->mode == MODE_CLIENT ? "127.0.0.1" : "0.0.0.0", error);
}

bool start_file_check(const ini_file *file, buffer *canonical, pt_error *error)
{
    start_options start;
    bool ok = read_start(file, &start, error);
    if (ok) {
        buffer_puts(canonical, "[start]\n");
        options_write(start_table, &start, canonical);
    }
    options_free(start_table, &start);
    return ok;
}

static bool start_as_configured(pt_node *node, pt_node_config config, const ini_file *file,
                                start_options *start, pt_error *error)
{
    static const start_function starters[] = {[MODE_HOST] = pt_session_start_host,
                                              [MODE_SERVER] = pt_session_start_server,
                                              [MODE_CLIENT] = pt_session_start_client,
                                              [MODE_STANDALONE] = pt_session_start_standalone};
    char address[HOST_SIZE + 8];
    if (!read_start(file, start, error))
        return false;
    snprintf(address, sizeof address, "%s:%" PRId64, start->address, start->port);
    config.session.address = config.player.address = address;
    return starters[start->mode](node, &config, error);
}

bool pt_session_start_from_file(pt_node *node, const pt_node_config *config, const char *path,
                                pt_error *error)
{
    if (!check_not_null(node, error) || !check_not_null(config, error) ||
        !check_not_null(path, error))
        return false;
    ini_file file;
    start_options start;
    if (!ini_read(path, &file, error))
        return false;
    bool ok = start_as_configured(node, *config, &file, &start, error);
    options_free(start_table, &start);
    ini_free(&file);
    return ok;
}
