#include "shim/server_enet.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* Copies through a pipe, so that a wrong guess at an address fails instead of crashing. */
static bool read_memory(const server_enet *self, const void *from, void *out, size_t size)
{
    ssize_t written = write(self->pipe[1], from, size);
    return written > 0 && read(self->pipe[0], out, (size_t)written) == (ssize_t)size;
}

static bool is_host(const server_enet *self, const uint8_t *host, int descriptor)
{
    ENetSocket socket;
    const uint8_t *peers;
    const void *owner;
    if (!read_memory(self, host + offsetof(ENetHost, socket), &socket, sizeof socket) ||
        socket != descriptor)
        return false;
    if (!read_memory(self, host + offsetof(ENetHost, peers), (void *)&peers, sizeof peers))
        return false;
    return read_memory(self, peers + offsetof(ENetPeer, host), (void *)&owner, sizeof owner) &&
           owner == host;
}

/* POSIX allows the conversion from void * to a function pointer, which ISO C lacks. */
#define LOAD(library, pointer, name) (*(void **)&(pointer) = dlsym(library, name))

static shim_enet search(server_enet *self, const receive_call *call)
{
    Dl_info caller;
    ENetVersion (*linked_version)(void);
    if (!dladdr(call->caller, &caller) || !caller.dli_sname ||
        strcmp(caller.dli_sname, "enet_socket_receive") != 0)
        return SHIM_ENET_HIDDEN;
    self->library = dlopen(caller.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    if (!self->library || !LOAD(self->library, linked_version, "enet_linked_version") ||
        !LOAD(self->library, self->packet_create, "enet_packet_create") ||
        !LOAD(self->library, self->packet_destroy, "enet_packet_destroy") ||
        !LOAD(self->library, self->peer_send, "enet_peer_send"))
        return SHIM_ENET_HIDDEN;
    shim->sockets[call->socket].enet_version = linked_version();
    if (linked_version() != ENET_VERSION || call->message->msg_iovlen != 1 ||
        call->message->msg_iov->iov_len != sizeof self->host->packetData[0])
        return SHIM_ENET_OTHER;
    self->has_pipe = pipe2(self->pipe, O_CLOEXEC | O_NONBLOCK) == 0;
    if (!self->has_pipe)
        return SHIM_ENET_UNKNOWN;
    uint8_t *host = (uint8_t *)call->message->msg_iov->iov_base - offsetof(ENetHost, packetData);
    if (!is_host(self, host, call->descriptor))
        return SHIM_ENET_OTHER;
    self->host = (ENetHost *)host;
    return SHIM_ENET_SHARED;
}

bool server_enet_find(server_enet *self, const receive_call *call)
{
    if (!self->searched)
        shim->sockets[call->socket].enet = search(self, call);
    self->searched = true;
    return self->host != NULL;
}

bool server_enet_send(const server_enet *self, const shim_request *request, const uint8_t *data)
{
    static const enet_uint32 allowed = ENET_PACKET_FLAG_RELIABLE | ENET_PACKET_FLAG_UNSEQUENCED |
                                       ENET_PACKET_FLAG_UNRELIABLE_FRAGMENT;
    ENetPeer copy;
    if (request->slot >= self->host->peerCount)
        return false;
    ENetPeer *peer = &self->host->peers[request->slot];
    if (!read_memory(self, peer, &copy, sizeof copy) || copy.host != self->host ||
        copy.incomingPeerID != request->slot)
        return false;
    if (copy.address.port != request->remote.port ||
        memcmp(&copy.address.host, request->remote.ip + IPV4_OFFSET, sizeof copy.address.host) != 0)
        return false;
    ENetPacket *packet = self->packet_create(data, request->size, request->packet_flags & allowed);
    if (!packet)
        return false;
    if (self->peer_send(peer, request->channel, packet) == 0)
        return true;
    self->packet_destroy(packet);
    return false;
}

void server_enet_release(server_enet *self)
{
    if (self->library)
        dlclose(self->library);
    if (!self->has_pipe)
        return;
    close(self->pipe[0]);
    close(self->pipe[1]);
}
