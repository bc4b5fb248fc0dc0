#include "supervisor/rendezvous_options.h"

#include <string.h>

#include "base/text.h"
#include "base/util.h"
#include "net/rendezvous/tunnel_process.h"
#include "os/fs.h"

enum { LONGEST_FILE = 4096 };

bool rendezvous_check_broker(const char *text, pt_error *error)
{
    return url_parse_broker(text, &(server_url){0}, error);
}

bool rendezvous_check_turn(const char *text, pt_error *error)
{
    return url_parse_turn(text, &(server_url){0}, error);
}

bool rendezvous_check_stun(const char *text, pt_error *error)
{
    return url_parse_stun(text, &(server_url){0}, error);
}

/* Editors add a byte order mark, blanks and line ends, none of which belong to the secret. */
static bool take_secret(const buffer *file, char out[URL_LOGIN_SIZE])
{
    const char *text = buffer_text(file);
    if (strlen(text) != file->size)
        return false;
    text = skip_byte_order_mark(text);
    text += strspn(text, " \t\r\n");
    size_t size = strlen(text);
    while (size > 0 && strchr(" \t\r\n", text[size - 1]))
        size--;
    if (size == 0 || size >= URL_LOGIN_SIZE || strcspn(text, "\r\n") < size)
        return false;
    memcpy(out, text, size);
    out[size] = '\0';
    return true;
}

static bool read_secret(const char *flag, const char *path, server_url *url, pt_error *error)
{
    if (!path)
        return true;
    if (!url->user[0] || url->password[0])
        return fail(error, "%s needs a URL with a user and no password, as in %s://USER@HOST", flag,
                    url->scheme == URL_TURN ? "turn" : "mqtts");
    buffer file = {0};
    bool ok = os_read_file(path, LONGEST_FILE, &file, error);
    if (ok && !take_secret(&file, url->password))
        ok = fail(error, "%s must hold one line of 1 to %d bytes, in UTF-8", path,
                  URL_LOGIN_SIZE - 1);
    buffer_free(&file);
    return ok ? true : fail_in(error, "%s: ", flag);
}

static bool resolve_ice_server(const rendezvous_options *options, tunnel_config *out,
                               pt_error *error)
{
    if (options->turn && options->stun)
        return fail(error, "give --turn or --stun, not both; a TURN server does STUN too");
    if (!options->turn && options->turn_secret_file)
        return fail(error, "--turn-secret-file needs --turn turn://USER@HOST:PORT");
    if (!options->turn)
        return !options->stun || url_parse_stun(options->stun, &out->stun, error);
    if (!url_parse_turn(options->turn, &out->turn, error) ||
        !read_secret("--turn-secret-file", options->turn_secret_file, &out->turn, error))
        return false;
    if (!out->turn.password[0])
        return fail(error, "--turn needs a login: turn://USER:SECRET@HOST:PORT, or "
                           "turn://USER@HOST:PORT with --turn-secret-file");
    return true;
}

/* `out` has its broker. */
static bool resolve(const rendezvous_options *options, tunnel_config *out, pt_error *error)
{
    if (options->ca_file && out->broker.scheme != URL_MQTTS)
        return fail(error, "--rendezvous-ca needs an mqtts:// broker; mqtt:// has no TLS");
    tunnel_config_set_ca(out, options->ca_file);
    if (!read_secret("--rendezvous-password-file", options->password_file, &out->broker, error))
        return false;
    if (!resolve_ice_server(options, out, error))
        return false;
    return tunnel_program_check(error);
}

static const char *first_dependent_flag(const rendezvous_options *options)
{
    return options->turn               ? "--turn"
           : options->stun             ? "--stun"
           : options->turn_secret_file ? "--turn-secret-file"
           : options->password_file    ? "--rendezvous-password-file"
           : options->ca_file          ? "--rendezvous-ca"
                                       : NULL;
}

bool rendezvous_options_resolve(const rendezvous_options *options, tunnel_config *out,
                                pt_error *error)
{
    *out = (tunnel_config){.mode = TUNNEL_HOST};
    const char *flag = first_dependent_flag(options);
    if (!options->broker && flag)
        return fail(error, "%s needs --rendezvous URL, the broker to meet at", flag);
    if (!options->broker)
        return true;
    return url_parse_broker(options->broker, &out->broker, error) && resolve(options, out, error);
}

static bool parse_callee(const rendezvous_options *options, const char *connect_to,
                         rendezvous_address *out, pt_error *error)
{
    if (address_is_rendezvous(connect_to) && options->broker)
        return fail(error, "this address has its broker, so leave out --rendezvous");
    if (address_is_rendezvous(connect_to))
        return rendezvous_address_parse(connect_to, out, error);
    if (!identity_parse(connect_to, out->identity, error))
        return false;
    if (!options->broker)
        return fail(error, "an identity needs --rendezvous URL, the broker that the host uses");
    return url_parse_broker(options->broker, &out->broker, error);
}

bool rendezvous_options_resolve_call(const rendezvous_options *options, const char *connect_to,
                                     tunnel_config *out, pt_error *error)
{
    rendezvous_address callee;
    if (!parse_callee(options, connect_to, &callee, error))
        return fail_in(error, "--connect-to: ");
    if (options->turn || options->stun)
        return fail(error, "only the host takes --turn or --stun; it tells its callers");
    *out = (tunnel_config){.mode = TUNNEL_CALL, .broker = callee.broker, .play = true};
    text_copy(out->identity, sizeof out->identity, callee.identity);
    return resolve(options, out, error);
}
