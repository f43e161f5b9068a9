/* The state that communicator.c and shared_data_broadcast.c share. */
#pragma once

#include "engine/scheduler/communicator.h"
#include "engine/scheduler/watchdog.h"

struct Communicator {
    bool has_launcher;
    int rank, rank_count;
    MPI_Comm world;        /* a duplicate of MPI_COMM_WORLD */
    MPI_Comm node_ranks;   /* the ranks that share memory with this one */
    int node_id;           /* the first of them, in `world` */
    GArray *pending_sends; /* PendingSend */
    GMutex mpi_lock;       /* held during every MPI call, because the watchdog thread also makes them */
    Watchdog *watchdog;    /* nullptr with one rank, or if MPI does not support threads */
};

/* Sleeps until `request` is complete. The caller must not hold mpi_lock. */
void communicator_wait_for_request(Communicator *communicator, MPI_Request *request);

#define WITH_MPI_LOCK(communicator, call)                                                                              \
    do {                                                                                                               \
        g_mutex_lock(&(communicator)->mpi_lock);                                                                       \
        (call);                                                                                                        \
        g_mutex_unlock(&(communicator)->mpi_lock);                                                                     \
    } while (false)
