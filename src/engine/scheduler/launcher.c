#include "engine/scheduler/launcher.h"

#include <fcntl.h>
#include <unistd.h>

#include "engine/process/environment.h"

/* srun's tasks have no controlling terminal without --pty, and only an interactive shell gives each command its own
   process group. */
static bool is_started_by_interactive_shell(pid_t task_pid)
{
    int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC);
    if (terminal < 0)
        return false;
    close(terminal);
    return getpgrp() != task_pid;
}

static Launcher create_mpirun_launcher(const char *count_variable, const char *index_variable)
{
    return (Launcher){"mpirun", environment_get_count(count_variable), environment_get_count(index_variable), true};
}

Launcher launcher_detect()
{
    if (g_getenv("OMPI_COMM_WORLD_SIZE"))
        return create_mpirun_launcher("OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK");
    if (g_getenv("MPI_LOCALNRANKS")) /* MPICH's launcher; srun also sets the PMI variables */
        return create_mpirun_launcher("PMI_SIZE", "PMI_RANK");
    bool supports_mpi = g_getenv("PMIX_RANK") || g_getenv("PMI_RANK");
    size_t task_count = environment_get_count("SLURM_STEP_NUM_TASKS");
    if (!task_count)
        return supports_mpi ? create_mpirun_launcher("PMI_SIZE", "PMI_RANK") : (Launcher){};
    if (task_count == 1 || is_started_by_interactive_shell((pid_t)environment_get_count("SLURM_TASK_PID")))
        return (Launcher){};
    return (Launcher){"srun", task_count, environment_get_count("SLURM_PROCID"), supports_mpi};
}

/* Fails without a message, once the first task has had time to print its own. */
static Status fail_after_first_task(Error *err)
{
    constexpr gulong EXIT_DELAY_SECONDS = 3;
    g_usleep(EXIT_DELAY_SECONDS * G_USEC_PER_SEC);
    return INPUT_ERROR(err, "%s", "");
}

Status launcher_check_rank_count(Launcher launcher, size_t rank_count, const char *mpi_version, Error *err)
{
    if (!launcher.task_count || launcher.task_count == rank_count)
        return STATUS_OK;
    if (launcher.task_index)
        return fail_after_first_task(err);
    return INPUT_ERROR(err,
                       "%s started %zu tasks that cannot communicate through this program's MPI library (%s); use that "
                       "library's own mpirun, or \"srun --mpi=%s\" (SLURM_MPI_TYPE sets --mpi for the batch scripts)",
                       launcher.name, launcher.task_count, mpi_version,
                       g_str_has_prefix(mpi_version, "Open MPI") ? "pmix" : "pmi2");
}

Status launcher_require_single_task(Launcher launcher, Error *err)
{
    if (!launcher.name || launcher.task_count == 1)
        return STATUS_OK;
    if (launcher.task_index)
        return fail_after_first_task(err);
    return INPUT_ERROR(err,
                       "started by %s, but this build has no MPI; a multi-node run needs a build against the site's "
                       "MPI (see install.md in the manual). Run it as one task, which uses every core of its node, or "
                       "as a SLURM job array with submit-array",
                       launcher.name);
}
