#include "engine/process/command.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "engine/process/child_process.h"
#include "engine/process/worker_allocation.h"

constexpr int EXIT_CANNOT_EXECUTE = 127;

/* With these variables, mpi4py or PyTorch Lightning would try to join our MPI job as a rank. */
static const char LAUNCHER_VARIABLE_PATTERN[] =
    "^(OMPI_(?!ALLOW_RUN_AS_ROOT)|PMIX?_|ORTE_|PRTE_|MV2_|PALS_|HYDRA_|HYDI_|MPIR_|MPI_LOCAL|"
    "SLURM_(PROCID|LOCALID|NODEID|NTASKS|NPROCS|GTIDS|TASK|STEP|SRUN_|PMI|MPI_))";

static void unset_launcher_variables()
{
    g_autoptr(GRegex) regex = g_regex_new(LAUNCHER_VARIABLE_PATTERN, G_REGEX_RAW, 0, nullptr);
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        if (g_regex_match(regex, *name, 0, nullptr))
            g_unsetenv(*name);
}

/* Variables that the user has set keep their values. */
static void set_default_variables()
{
    const char *openmp_thread_count = g_getenv("OMP_NUM_THREADS");
    g_autofree char *thread_count = g_strdup(openmp_thread_count ? openmp_thread_count : "1");
    worker_allocation_set_thread_variables(thread_count, false);
    g_setenv("PYTHONUNBUFFERED", "1", false); /* the log of a killed job then contains all of its output */
    g_setenv("PYTHONHASHSEED", "0", false);   /* sets then have the same iteration order in every run */
}

/* The library is opened through the parent, because the command may close its own descriptors. */
static void add_preload_library(int descriptor)
{
    const char *libraries = g_getenv("LD_PRELOAD");
    g_autofree char *value =
        g_strdup_printf("%s%s/proc/%d/fd/%d", libraries ? libraries : "", libraries ? ":" : "", getppid(), descriptor);
    g_setenv("LD_PRELOAD", value, true);
}

/* exec resets the floating-point mode, but preserves ignored and blocked signals. */
static void reset_signals()
{
    sigset_t empty_set;
    sigemptyset(&empty_set);
    sigprocmask(SIG_SETMASK, &empty_set, nullptr);
    for (int signal_number = 1; signal_number < NSIG; signal_number++)
        signal(signal_number, SIG_DFL);
}

void command_execute(const CommandSpec *command, const char *temporary_directory, int output_descriptor)
{
    int null_descriptor = open("/dev/null", O_RDONLY);
    if (null_descriptor < 0 || dup2(null_descriptor, STDIN_FILENO) < 0 || dup2(output_descriptor, STDOUT_FILENO) < 0 ||
        dup2(output_descriptor, STDERR_FILENO) < 0)
        _exit(EXIT_CANNOT_EXECUTE);
    bool has_channel = command->channel_descriptor >= 0;
    if (has_channel && (dup2(command->channel_descriptor, COMMAND_CHANNEL_DESCRIPTOR) < 0 ||
                        fcntl(COMMAND_CHANNEL_DESCRIPTOR, F_SETFD, 0) != 0))
        _exit(EXIT_CANNOT_EXECUTE);
    child_process_close_descriptors(COMMAND_CHANNEL_DESCRIPTOR + has_channel);
    unset_launcher_variables();
    set_default_variables();
    g_setenv("TMPDIR", temporary_directory, true);
    for (char *const *variable = command->variables; *variable; variable += 2)
        g_setenv(variable[0], variable[1], true);
    if (command->preload_descriptor >= 0)
        add_preload_library(command->preload_descriptor);
    reset_signals();
    if (chdir(command->working_directory) == 0 && g_setenv("PWD", command->working_directory, true))
        execvp(command->arguments[0], command->arguments);
    dprintf(STDERR_FILENO, "cannot execute %s in %s: %s\n", command->arguments[0], command->working_directory,
            g_strerror(errno));
    _exit(EXIT_CANNOT_EXECUTE);
}
