/* A thread that aborts the run when a rank has died and the launcher leaves the others waiting, as srun does by
   default. Each rank sends heartbeats to the next one, and monitors the previous one. */
#pragma once

#include <glib.h>
#include <mpi.h>

typedef struct Watchdog Watchdog;

/* Starts the thread. `ranks` is reserved for heartbeats. The thread holds `mpi_lock` during its MPI calls. The timeout
   is DISCOSWEEP_RANK_TIMEOUT seconds, or 60. */
Watchdog *watchdog_start(MPI_Comm ranks, GMutex *mpi_lock);
/* Collective. Joins the thread, receives the remaining heartbeats and frees `watchdog`, which may be nullptr. */
void watchdog_stop(Watchdog *watchdog);
