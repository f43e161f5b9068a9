#include "cli/startup.h"

#include <glib.h>
#include <locale.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "discosweep/run.h"

static cpu_set_t initial_affinity;

/* OpenBLAS starts a thread for each CPU of the affinity mask when it is loaded. They are never used, and under an
   address space limit they retry their allocations forever. OPENBLAS_NUM_THREADS cannot be set before libc starts. */
static void restrict_affinity_to_one_cpu()
{
    unsigned current_cpu = 0;
    syscall(SYS_getcpu, &current_cpu, nullptr, nullptr); /* glibc 2.28's sched_getcpu crashes before libc starts */
    cpu_set_t affinity = {};
    CPU_SET(current_cpu, &affinity);
    if (sched_getaffinity(0, sizeof initial_affinity, &initial_affinity) == 0)
        sched_setaffinity(0, sizeof affinity, &affinity);
}

/* Runs before the constructors of shared libraries. */
[[gnu::section(".preinit_array"), gnu::used]] static void (*const PREINIT_FUNCTION)() = restrict_affinity_to_one_cpu;

/* OpenBLAS reads OPENBLAS_CORETYPE before `main`, so the program re-executes itself to set it. Returns if the variable
   is already set, if no kernel is faster, or if execv fails. */
static void restart_with_faster_blas_kernel(char **argv)
{
    const char *kernel_name = g_getenv("OPENBLAS_CORETYPE") ? nullptr : discosweep_faster_blas_kernel();
    g_autofree char *program_path = g_file_read_link("/proc/self/exe", nullptr);
    if (kernel_name && program_path && g_setenv("OPENBLAS_CORETYPE", kernel_name, true))
        execv(program_path, argv);
}

/* The handler of g_error, which GLib calls for a failed allocation. It must not allocate. */
static void exit_if_out_of_memory(const char *domain, GLogLevelFlags level, const char *message, void *)
{
    const char *allocation_failure = strstr(message, "failed to allocate");
    if (!allocation_failure) {
        g_log_default_handler(domain, level, message, nullptr);
        return;
    }
    fprintf(stderr, "discosweep: out of memory: %s; request more memory, or raise \"ulimit -v\"\n", allocation_failure);
    _exit(DISCOSWEEP_FAILED); /* safe, because every file is replaced atomically */
}

void startup_configure_process(char **argv)
{
    constexpr GLogLevelFlags ABORT_LEVELS = G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL | G_LOG_FLAG_RECURSION;
    if (CPU_COUNT(&initial_affinity))
        sched_setaffinity(0, sizeof initial_affinity, &initial_affinity);
    restart_with_faster_blas_kernel(argv);
    setlocale(LC_CTYPE, "C.UTF-8"); /* all output is UTF-8, and GLib converts --help to the locale's encoding */
    g_log_set_handler(nullptr, ABORT_LEVELS, exit_if_out_of_memory, nullptr);
    g_log_set_handler("GLib", ABORT_LEVELS, exit_if_out_of_memory, nullptr);
}

static void discard_signal(int)
{
}

void startup_defer_stop_signals()
{
    static const int DEFERRED_SIGNALS[] = {SIGUSR1, SIGTERM};
    sigset_t mask;
    sigemptyset(&mask);
    for (size_t i = 0; i < G_N_ELEMENTS(DEFERRED_SIGNALS); i++)
        sigaddset(&mask, DEFERRED_SIGNALS[i]);
    sigprocmask(SIG_BLOCK, &mask, nullptr);
    for (size_t i = 0; i < G_N_ELEMENTS(DEFERRED_SIGNALS); i++) /* for MPI's threads, which have their own masks */
        signal(DEFERRED_SIGNALS[i], discard_signal);
}
