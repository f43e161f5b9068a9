/* A process, forked before MPI starts, that forks the workers: a rank must not fork after MPI_Init.

   When the rank exits, even on SIGKILL, the server's socket closes, and it kills the process group of every worker. */
#pragma once

#include "engine/process/child_process.h"
#include "engine/process/task.h"

typedef struct ForkServer {
    ChildProcess process;
} ForkServer;

/* Starts the server. Each of its workers calls `handler` with a copy of `handler_context`, as it is at this call. */
[[nodiscard]] Status fork_server_start(TaskHandler *handler, void *handler_context, ForkServer *server, Error *err);
/* Kills the remaining workers and waits for the server to exit. */
void fork_server_stop(ForkServer *server);

/* Starts a worker that maps the file `shared_data_descriptor`, and sets *socket to a connection to it, which the caller
   closes. Returns the worker's process id, or -1 with errno set. */
pid_t fork_server_spawn_worker(const ForkServer *server, int shared_data_descriptor, int *socket);
/* Kills and reaps a worker and its process group. Returns its wait status, or -1 if the server has exited. */
int fork_server_kill_worker(const ForkServer *server, pid_t worker_pid);
