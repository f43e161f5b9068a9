#include "engine/process/packet.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

bool packet_open_socket_pair(int sockets[2])
{
    return socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) == 0;
}

bool packet_send(int socket, const void *bytes, size_t size)
{
    return TEMP_FAILURE_RETRY(send(socket, bytes, size, MSG_NOSIGNAL)) == (ssize_t)size;
}

bool packet_receive(int socket, void *bytes, size_t size)
{
    return TEMP_FAILURE_RETRY(recv(socket, bytes, size, 0)) == (ssize_t)size;
}

bool packet_receive_string(int socket, size_t max_size, GString *packet)
{
    g_string_set_size(packet, max_size);
    ssize_t size = TEMP_FAILURE_RETRY(recv(socket, packet->str, packet->len, 0));
    g_string_set_size(packet, (size_t)MAX(size, 0));
    return size > 0;
}
