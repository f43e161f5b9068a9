/* Messages between two processes of one node, over a Unix socket that preserves message boundaries. */
#pragma once

#include <glib.h>

/* Creates two connected sockets that close on exec. Returns false with errno set. */
[[nodiscard]] bool packet_open_socket_pair(int sockets[2]);
/* Sends `size` bytes, which must be at least 1, as one packet. Returns false if the peer has closed its socket. */
[[nodiscard]] bool packet_send(int socket, const void *bytes, size_t size);
/* Waits for a packet of exactly `size` bytes. Returns false if the peer has closed its socket. */
[[nodiscard]] bool packet_receive(int socket, void *bytes, size_t size);
/* Waits for a packet and stores its first `max_size` bytes in `packet`. Returns false if the peer has closed its
   socket. */
[[nodiscard]] bool packet_receive_string(int socket, size_t max_size, GString *packet);
