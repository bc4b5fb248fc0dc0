#include "tap/capture/capture.h"

#include <pcap/pcap.h>
#include <stdlib.h>
#include <string.h>

#include "app/xalloc.h"
#include "base/buffer.h"
#include "base/util.h"
#include "os/clock.h"
#include "os/error.h"
#include "os/file.h"

enum { SNAP_BYTES = 8192 }; /* more than ENet's largest datagram */
enum { KERNEL_BUFFER_BYTES = 32 << 20 };

struct capture {
    pcap_t *handle;
    frame_link link;
    const char *name; /* of the interface or the file */
    bool is_file;
};

static bool find_link(capture *self, pt_error *error)
{
    static const struct {
        int type;
        frame_link link;
    } known[] = {{DLT_EN10MB, FRAME_ETHERNET},
                 {DLT_LINUX_SLL, FRAME_LINUX_COOKED},
                 {DLT_LINUX_SLL2, FRAME_LINUX_COOKED_V2},
                 {DLT_RAW, FRAME_RAW_IP},
                 {DLT_IPV4, FRAME_RAW_IP},
                 {DLT_IPV6, FRAME_RAW_IP},
                 {DLT_NULL, FRAME_BSD_LOOPBACK},
                 {DLT_LOOP, FRAME_BSD_LOOPBACK}};
    int type = pcap_datalink(self->handle);
    for (size_t i = 0; i < COUNT(known); i++) {
        self->link = known[i].link;
        if (known[i].type == type)
            return true;
    }
    const char *description = pcap_datalink_val_to_description(type);
    return fail(error,
                "%s has link type %d (%s), and tap reads only Ethernet, Linux cooked, raw IP and "
                "loopback; capture on another interface",
                self->name, type, description ? description : "unknown");
}

static void explain_missing_interface(const char *name, pt_error *error)
{
    char ignored[PCAP_ERRBUF_SIZE];
    pcap_if_t *all = NULL;
    buffer names = {0};
    pcap_findalldevs(&all, ignored);
    for (const pcap_if_t *one = all; one; one = one->next) {
        if (one->flags & PCAP_IF_UP) {
            buffer_separate(&names, ", ");
            buffer_puts(&names, one->name);
        }
    }
    error_set(error, "there is no interface named \"%s\"; these are up: %s", name,
              buffer_text(&names));
    buffer_free(&names);
    pcap_freealldevs(all);
}

static exit_status activate(capture *self, pt_error *error)
{
    pcap_set_promisc(self->handle, false);
    pcap_set_snaplen(self->handle, SNAP_BYTES);
    pcap_set_buffer_size(self->handle, KERNEL_BUFFER_BYTES);
    pcap_set_timeout(self->handle, CAPTURE_BATCH_MS);
    pcap_set_tstamp_precision(self->handle, PCAP_TSTAMP_PRECISION_NANO);
    int result = pcap_activate(self->handle);
    if (result >= 0)
        return find_link(self, error) ? STATUS_DONE : STATUS_USAGE;
    if (result == PCAP_ERROR_PERM_DENIED) {
        error_set(error,
                  "no permission to capture: tap needs CAP_NET_RAW. Run it with sudo, or "
                  "grant that once with: sudo setcap cap_net_raw=ep \"$(command -v peertop)\"");
        return STATUS_DENIED;
    }
    if (result == PCAP_ERROR_NO_SUCH_DEVICE) {
        explain_missing_interface(self->name, error);
        return STATUS_USAGE;
    }
    const char *detail = pcap_geterr(self->handle);
    error_set(error, "cannot capture on %s: %s", self->name,
              *detail ? detail : pcap_statustostr(result));
    return STATUS_FAILED;
}

/* libpcap's `udp port` looks past neither a VLAN tag nor IPv6's extension headers. */
static bool set_filter(capture *self, uint16_t port, pt_error *error)
{
    char *plain = xcheck(
        text_format("udp port %u or (ip proto 17 and ip[6:2] & 0x1fff != 0) or "
                    "(ip6 and (ip6[6] == 0 or ip6[6] == 43 or ip6[6] == 44 or ip6[6] == 60))",
                    port));
    char *tagged = xcheck(text_format("%s or (vlan and (%s))", plain, plain));
    struct bpf_program program = {0};
    int result = pcap_compile(self->handle, &program, self->link == FRAME_ETHERNET ? tagged : plain,
                              true, PCAP_NETMASK_UNKNOWN);
    if (result == 0)
        result = pcap_setfilter(self->handle, &program);
    pcap_freecode(&program);
    free(tagged);
    free(plain);
    if (result != 0)
        return fail(error, "cannot filter %s: %s", self->name, pcap_geterr(self->handle));
    return true;
}

static exit_status start_live(capture *self, uint16_t port, pt_error *error)
{
    char cause[PCAP_ERRBUF_SIZE];
    if ((self->handle = pcap_create(self->name, cause))) {
        exit_status status = activate(self, error);
        if (status != STATUS_DONE)
            return status;
        if (!set_filter(self, port, error))
            return STATUS_FAILED;
        if (pcap_setnonblock(self->handle, true, cause) == 0)
            return STATUS_DONE;
    }
    error_set(error, "cannot capture on %s: %s", self->name, cause);
    return STATUS_FAILED;
}

exit_status capture_open_live(const char *interface, uint16_t port, capture **out, pt_error *error)
{
    *out = xcalloc(1, sizeof **out);
    (*out)->name = interface;
    exit_status status = start_live(*out, port, error);
    if (status != STATUS_DONE) {
        capture_close(*out);
        *out = NULL;
    }
    return status;
}

/* The command that unpacks a file that starts like this, or NULL. */
static const char *unpacker_for(const char *start)
{
    static const struct {
        const char *magic, *command;
    } formats[] = {{"\x1f\x8b", "gzip -dc"},        {"\x28\xb5\x2f\xfd", "zstd -dc"},
                   {"\xfd\x37zXZ", "xz -dc"},       {"BZh", "bzip2 -dc"},
                   {"\x04\x22\x4d\x18", "lz4 -dc"}, {"PK\x03\x04", "unzip -p"}};
    for (size_t i = 0; i < COUNT(formats); i++)
        if (strncmp(start, formats[i].magic, strlen(formats[i].magic)) == 0)
            return formats[i].command;
    return NULL;
}

static void explain_unopened(const char *path, const char *cause, pt_error *error)
{
    char start[8] = {0};
    bool is_stdin = strcmp(path, "-") == 0;
    os_file *file = is_stdin ? NULL : os_file_open(path);
    if (!file && !is_stdin) {
        error_set(error, "cannot read %s: %s", path, os_last_error());
        return;
    }
    int64_t size = file ? os_file_read_at(file, 0, start, sizeof start - 1) : -1;
    os_file_close(file);
    const char *unpacker = unpacker_for(start);
    if (unpacker)
        error_set(error, "%s is compressed; unpack it first, or pipe `%s` into --pcap -", path,
                  unpacker);
    else
        error_set(error, "%s is not a pcap or pcapng capture: %s", capture_file_name(path),
                  size == 0 ? "it is empty" : cause);
}

capture *capture_open_file(const char *path, pt_error *error)
{
    char cause[PCAP_ERRBUF_SIZE];
    capture *self = xcalloc(1, sizeof *self);
    *self = (capture){
        .handle = pcap_open_offline_with_tstamp_precision(path, PCAP_TSTAMP_PRECISION_NANO, cause),
        .name = capture_file_name(path),
        .is_file = true};
    if (!self->handle)
        explain_unopened(path, cause, error);
    else if (find_link(self, error))
        return self;
    capture_close(self);
    return NULL;
}

void capture_close(capture *self)
{
    if (self && self->handle)
        pcap_close(self->handle);
    free(self);
}

static void explain_failure(const capture *self, pt_error *error)
{
    const char *cause = pcap_geterr(self->handle);
    if (!self->is_file)
        error_set(error, "the capture on %s has failed: %s", self->name, cause);
    else if (strstr(cause, "truncated"))
        error_set(error, "%s is cut short", self->name);
    else if (strstr(cause, "different from"))
        error_set(error,
                  "%s mixes interfaces that libpcap cannot read together (%s); export one "
                  "interface's packets to a file of their own",
                  self->name, cause);
    else
        error_set(error, "%s is damaged: %s", self->name, cause);
}

static uint64_t time_us_of(const capture *self, const struct pcap_pkthdr *header)
{
    bool is_ns = pcap_get_tstamp_precision(self->handle) == PCAP_TSTAMP_PRECISION_NANO;
    int64_t seconds = header->ts.tv_sec;
    if (seconds < 0) /* a pcap file's 32 bits are unsigned, but libpcap reads them as signed */
        seconds = (uint32_t)seconds;
    uint64_t fraction_us = (uint32_t)header->ts.tv_usec / (is_ns ? 1000 : 1);
    return (uint64_t)MIN(seconds, OS_LAST_WALL_MS / 1000) * 1000000 + MIN(fraction_us, 999999);
}

capture_result capture_next(capture *self, captured_frame *out, pt_error *error)
{
    struct pcap_pkthdr *header;
    const uint8_t *data;
    int result = pcap_next_ex(self->handle, &header, &data);
    if (result == 0 || result == PCAP_ERROR_BREAK)
        return CAPTURE_NONE;
    if (result < 0) {
        explain_failure(self, error);
        return CAPTURE_FAILED;
    }
    *out = (captured_frame){.link = self->link,
                            .time_us = time_us_of(self, header),
                            .data = data,
                            .size = header->caplen,
                            .is_cut = header->caplen < header->len};
    return CAPTURE_FRAME;
}

pt_socket capture_socket(const capture *self)
{
    return pcap_get_selectable_fd(self->handle);
}

uint32_t capture_dropped(const capture *self)
{
    struct pcap_stat counts = {0};
    pcap_stats(self->handle, &counts);
    return counts.ps_drop;
}
