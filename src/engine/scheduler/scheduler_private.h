/* The state that scheduler.c, coordinator.c and remote_rank.c share. */
#pragma once

#include "engine/process/fork_server.h"
#include "engine/scheduler/cluster.h"
#include "engine/scheduler/communicator.h"
#include "engine/scheduler/scheduler.h"
#include "engine/scheduler/task_queue.h"

struct Scheduler {
    ForkServer fork_server;
    Communicator *communicator;
    size_t local_slot_count;
    Cluster *cluster; /* coordinator only */
    double stop_time; /* from clock_get_seconds; INFINITY if there is none */
    TaskQueue *queue; /* coordinator only */
};

/* Stops the fork server, closes the communicator and frees `scheduler`. */
void scheduler_free(Scheduler *scheduler);
