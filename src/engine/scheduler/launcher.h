/* The launcher (mpirun or srun) that started this process, as its environment describes it. */
#pragma once

#include "core/base/error.h"

typedef struct Launcher {
    const char *name;  /* "srun" or "mpirun"; nullptr if this process is not one of a launcher's tasks */
    size_t task_count; /* 0 if the launcher does not state it */
    size_t task_index;
    bool supports_mpi; /* it provides the process management interface that MPI_Init requires */
} Launcher;

/* Returns the launcher of this process. The only task of srun has none, and nor has a command of the interactive shell
   of `srun --pty`: MPI can be initialised only once in each task. */
Launcher launcher_detect();
/* Fails unless MPI's `rank_count` is the number of tasks that `launcher` started. Only the first task gets a message in
   `err`; the others return after a delay, since the launcher may kill every task when one exits. */
[[nodiscard]] Status launcher_check_rank_count(Launcher launcher, size_t rank_count, const char *mpi_version,
                                               Error *err);
/* For a build without MPI: fails in the same way unless there is no launcher, or it states that it started one task. */
[[nodiscard]] Status launcher_require_single_task(Launcher launcher, Error *err);
