/* The protocol between the coordinator and the remote ranks. A message is a RankMessage and an optional payload. */
#pragma once

#include "engine/process/task.h"
#include "engine/process/worker_allocation.h"
#include "engine/scheduler/communicator.h"

constexpr size_t COORDINATOR_RANK = 0;

typedef enum RankMessageType : uint32_t {
    /* To a remote rank. */
    MESSAGE_RECEIVE_SHARED_DATA, /* call shared_data_broadcast_file */
    MESSAGE_START_TASK,          /* uses slot_index, timeout_seconds and allocation; the payload is the request */
    MESSAGE_STOP_WORKER,         /* uses slot_index; answered by MESSAGE_TASK_FINISHED */
    MESSAGE_STOP_WORKERS,        /* kill the workers, then send MESSAGE_WORKERS_STOPPED */
    MESSAGE_SHUT_DOWN,           /* uses run_status */
    /* To the coordinator. */
    MESSAGE_TASK_FINISHED, /* uses slot_index and task_status; the payload is the task's reply */
    MESSAGE_STOP_SIGNAL_RECEIVED,
    MESSAGE_WORKERS_STOPPED,
} RankMessageType;

typedef struct RankMessage {
    RankMessageType type;
    uint32_t slot_index; /* in the remote rank's WorkerPool */
    TaskStatus task_status;
    Status run_status;
    double timeout_seconds;
    WorkerAllocation allocation;
} RankMessage;

/* Sends `message` and `payload`, which may be nullptr, to `destination_rank`. Does not block. */
void rank_message_send(Communicator *communicator, size_t destination_rank, RankMessage message,
                       const GString *payload);
/* Sends `message` from the coordinator to every other rank. */
void rank_message_send_to_remote_ranks(Communicator *communicator, RankMessage message);
/* Receives a pending message into *message and `payload`, and sets *source_rank. Returns false if none is pending. */
[[nodiscard]] bool rank_message_receive(Communicator *communicator, size_t *source_rank, RankMessage *message,
                                        GString *payload);
