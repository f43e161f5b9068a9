/* The messages between the coordinator and a worker: a task's request, and the reply to a successful job. */
#pragma once

#include "core/schema/job_result.h"

typedef enum TaskKind : uint8_t {
    TASK_TRAIN_JOB,
    TASK_TRAIN_ARTIFACT, /* the shared artifact that the job requires, instead of the job */
    TASK_SKIP_JOB,       /* fails at once */
} TaskKind;

typedef struct TaskRequest {
    TaskKind kind;
    KeepWeights keep_weights;
    const char *results_path; /* absolute, since ranks may have different working directories */
    JobSpec *spec;            /* owned */
} TaskRequest;

/* Frees the `spec` of `request`. */
void task_request_clear(TaskRequest *request);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TaskRequest, task_request_clear)

/* Appends `request` to `bytes`. */
void task_request_serialise(const TaskRequest *request, GString *bytes);
/* Parses the output of task_request_serialise into `request`, whose results_path borrows from `bytes`. */
[[nodiscard]] Status task_request_deserialise(const GString *bytes, TaskRequest *request, Error *err);

/* Appends `result` to `bytes`. */
void task_reply_serialise_result(const JobResult *result, GString *bytes);
/* Parses the output of task_reply_serialise_result. Returns nullptr if it is malformed. The caller frees the result. */
JobResult *task_reply_deserialise_result(const GString *bytes);
