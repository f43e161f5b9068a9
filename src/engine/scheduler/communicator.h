/* The ranks of a run, and messages between them. Without an MPI launcher there is one rank, and MPI is not initialised.

   No function here busy-waits, and none blocks forever on a dead rank: a watchdog thread sends a heartbeat around the
   ring of ranks, and aborts the run when one times out. */
#pragma once

#include <stdint.h>

#include "core/base/error.h"

typedef struct Communicator Communicator;

/* Initialises MPI if a launcher started several tasks. Rejects a launcher that does not match the MPI library; only its
   first task gets a message in `err`. */
[[nodiscard]] Status communicator_open(Communicator **communicator, Error *err);
/* Completes the pending sends and frees `communicator`. MPI is finalised at process exit, so that rank 0 prints all its
   output before any rank exits. */
void communicator_close(Communicator *communicator);

/* Returns whether an MPI launcher started this process, or the calling program initialised MPI. */
bool communicator_has_launcher(const Communicator *communicator);
/* Returns this process's rank. */
size_t communicator_get_rank(const Communicator *communicator);
/* Returns the number of ranks. */
size_t communicator_get_rank_count(const Communicator *communicator);
/* Returns the lowest rank on this process's node. */
size_t communicator_get_node_id(const Communicator *communicator);
/* Returns the name and version of the MPI library, interned. */
const char *communicator_get_mpi_version();

/* Copies `size` bytes and starts sending them to `destination_rank`. Does not block. */
void communicator_send(Communicator *communicator, size_t destination_rank, const void *bytes, size_t size);
/* Receives a pending message into `message` and sets *source_rank. Returns false if none is pending. */
[[nodiscard]] bool communicator_receive(Communicator *communicator, size_t *source_rank, GString *message);

/* Collective. Returns each rank's `bytes` (GBytes) on rank 0, and an empty array on the others. The caller frees it. */
GPtrArray *communicator_gather(Communicator *communicator, GBytes *bytes);

/* Returns the next sleep of a rank that polls for messages, given the previous one, which is 0 after activity. It grows
   quickly from 20 µs to 1 ms, and then stays at a hundredth of the time waited, up to 10 ms. */
static inline double communicator_get_backoff_seconds(double previous_seconds)
{
    return CLAMP(previous_seconds * (previous_seconds < 1e-3 ? 1.25 : 1.01), 20e-6, 10e-3);
}
