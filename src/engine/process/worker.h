/* A worker process. The first packet on its socket is its WorkerAllocation, and each later one is a task request. It
   exits when the socket closes. */
#pragma once

#include "engine/process/task.h"

/* A reply is one packet: a byte that is a TaskStatus or WORKER_REPLY_ABORTED, then the reply of the TaskHandler. */
constexpr uint8_t WORKER_REPLY_ABORTED = 0xff; /* the worker is exiting, and the rest is the error message */
constexpr size_t MAX_WORKER_PACKET_BYTES = MAX_TASK_MESSAGE_BYTES + 1;

/* The main function of a worker. `shared_data_descriptor` is a file written by array_map_serialise. */
[[noreturn]] void worker_serve_requests(int socket, int shared_data_descriptor, TaskHandler *handler,
                                        void *handler_context);
