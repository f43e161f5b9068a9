#include "engine/process/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/files.h"
#include "engine/process/command_log.h"
#include "engine/process/packet.h"

constexpr size_t MAX_OUTPUT_MEGABYTES = 256;
constexpr int GRACE_POLL_INTERVAL_MS = 10;

/* The first byte of a request. REQUEST_BEGIN_JOB is followed by the log's path. */
typedef enum SupervisorRequest : char {
    REQUEST_BEGIN_JOB = 'b',
    REQUEST_END_JOB = 'e',
    REQUEST_KILL = 'k'
} SupervisorRequest;

/* The supervisor's message to the worker at the end of each job. */
typedef struct ExitInfo {
    int wait_status; /* 0 if the command is still running */
    int start_errno; /* 0 if the command's process was created */
    bool log_limit_exceeded;
    bool is_interrupted; /* a batch system has sent SIGTERM to every process, so the job may have ended early */
    char last_output_line[240];
} ExitInfo;

/* The state of the supervisor process. */
typedef struct SupervisedCommand {
    const CommandSpec *command;
    const ScratchDirectory *scratch_directory;
    pid_t fork_server_pid, command_pid; /* command_pid is 0 unless the command has started and is not reaped */
    int worker_socket, signal_descriptor, output_descriptor;
    CommandLog *log; /* nullptr between jobs */
} SupervisedCommand;

static bool is_log_limit_exceeded(const CommandLog *log)
{
    return log && command_log_get_byte_count(log) > MAX_OUTPUT_MEGABYTES * 1'000'000;
}

/* Returns false if no output is available. */
static bool copy_output_to_log(SupervisedCommand *supervised)
{
    char buffer[1 << 16];
    ssize_t size = supervised->output_descriptor < 0 ? -1 : read(supervised->output_descriptor, buffer, sizeof buffer);
    if (size == 0) {
        close(supervised->output_descriptor);
        supervised->output_descriptor = -1;
    }
    if (size > 0)
        command_log_append(supervised->log, buffer, (size_t)size);
    return size > 0;
}

/* Consumes one SIGCHLD, which may be for an orphaned descendant. Does not reap the command. */
static bool has_command_exited(const SupervisedCommand *supervised)
{
    struct signalfd_siginfo signal_info;
    siginfo_t exit_info = {};
    return read(supervised->signal_descriptor, &signal_info, sizeof signal_info) < 0 ||
           waitid(P_PID, (id_t)supervised->command_pid, &exit_info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
           exit_info.si_pid;
}

/* Returns false with errno set. */
static bool start_command(SupervisedCommand *supervised)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    supervised->signal_descriptor = signalfd(-1, &signals, 0);
    sigaddset(&signals, SIGTERM); /* it is ignored, but stays pending while it is blocked */
    sigprocmask(SIG_BLOCK, &signals, nullptr);
    int output_pipe[2];
    if (supervised->signal_descriptor < 0 || pipe(output_pipe) != 0)
        return false;
    g_autofree char *temporary_directory =
        g_build_filename(supervised->scratch_directory->path, SCRATCH_TMPDIR_NAME, nullptr);
    pid_t pid = child_process_fork(CHILD_DIES_WITH_PARENT);
    if (pid < 0)
        return false;
    if (pid == 0)
        command_execute(supervised->command, temporary_directory, output_pipe[1]);
    close(output_pipe[1]);
    if (supervised->command->channel_descriptor >= 0)
        close(supervised->command->channel_descriptor);
    fcntl(output_pipe[0], F_SETFL, O_NONBLOCK);
    supervised->command_pid = pid;
    supervised->output_descriptor = output_pipe[0];
    return true;
}

/* Returns the command's wait status. */
static int kill_descendants(SupervisedCommand *supervised)
{
    int wait_status = supervised->command_pid ? child_process_kill(supervised->command_pid) : 0;
    supervised->command_pid = 0;
    child_process_kill_all();
    return wait_status;
}

/* Completes the log, and sends `exit_info` to the worker. */
static void finish_job(SupervisedCommand *supervised, ExitInfo exit_info)
{
    while (!is_log_limit_exceeded(supervised->log) && copy_output_to_log(supervised))
        ;
    sigset_t pending_signals;
    exit_info.is_interrupted = sigpending(&pending_signals) == 0 && sigismember(&pending_signals, SIGTERM);
    exit_info.log_limit_exceeded = is_log_limit_exceeded(supervised->log);
    command_log_copy_last_line(supervised->log, exit_info.last_output_line, sizeof exit_info.last_output_line);
    command_log_close(g_steal_pointer(&supervised->log), exit_info.wait_status != 0);
    (void)packet_send(supervised->worker_socket, &exit_info, sizeof exit_info);
}

/* Returns when the worker has sent a request or has exited, after ending the job if the command exits first. */
static void monitor_job(SupervisedCommand *supervised)
{
    while (supervised->log) {
        enum { WORKER, SIGNALS, OUTPUT };
        struct pollfd entries[] = {[WORKER] = {.fd = supervised->worker_socket, .events = POLLIN},
                                   [SIGNALS] = {.fd = supervised->signal_descriptor, .events = POLLIN},
                                   [OUTPUT] = {.fd = supervised->output_descriptor, .events = POLLIN}};
        if (TEMP_FAILURE_RETRY(poll(entries, G_N_ELEMENTS(entries), -1)) < 0 || entries[WORKER].revents)
            return;
        if (entries[OUTPUT].revents)
            copy_output_to_log(supervised);
        if (is_log_limit_exceeded(supervised->log) || (entries[SIGNALS].revents && has_command_exited(supervised)))
            finish_job(supervised, (ExitInfo){.wait_status = kill_descendants(supervised)});
    }
}

/* Waits for the command's whole process group, since a shell exits on SIGTERM before its child does. The fork server
   exits when its rank is killed; the next run may then start at once, so the period ends. */
static void wait_for_grace_period(SupervisedCommand *supervised)
{
    g_autofree char *fork_server_path = g_strdup_printf("/proc/%d/exe", supervised->fork_server_pid);
    double deadline_seconds = clock_get_seconds() + supervised->command->grace_seconds;
    pid_t group = -supervised->command_pid;
    kill(group, SIGTERM);
    while (clock_get_seconds() < deadline_seconds && access(fork_server_path, F_OK) == 0 && kill(group, 0) == 0 &&
           !is_log_limit_exceeded(supervised->log)) {
        poll(&(struct pollfd){.fd = supervised->output_descriptor, .events = POLLIN}, 1, GRACE_POLL_INTERVAL_MS);
        copy_output_to_log(supervised);
        for (pid_t pid; (pid = waitpid(-1, nullptr, WNOHANG)) > 0;)
            if (pid == supervised->command_pid)
                supervised->command_pid = 0;
    }
}

static void supervise_command(void *context, int worker_socket)
{
    SupervisedCommand *supervised = context;
    supervised->worker_socket = worker_socket;
    if (supervised->command->channel_peer_descriptor >= 0) /* the command then reads EOF once the worker exits */
        close(supervised->command->channel_peer_descriptor);
    prctl(PR_SET_CHILD_SUBREAPER, 1); /* adopts descendants that have left the command's process group */
    g_autoptr(GString) request = g_string_new(nullptr);
    bool is_worker_alive;
    while ((is_worker_alive = packet_receive_string(worker_socket, PATH_MAX + 1, request)) &&
           request->str[0] != REQUEST_KILL) {
        if (request->str[0] == REQUEST_BEGIN_JOB) {
            supervised->log = command_log_open(request->str + 1, supervised->command->arguments);
            if (!supervised->command_pid && !start_command(supervised))
                finish_job(supervised, (ExitInfo){.start_errno = errno});
            monitor_job(supervised);
        } else if (supervised->log) {
            finish_job(supervised, (ExitInfo){});
        }
    }
    if (!is_worker_alive && supervised->log)
        wait_for_grace_period(supervised);
    kill_descendants(supervised);
    if (supervised->log)
        finish_job(supervised, (ExitInfo){.wait_status = SIGKILL});
    directory_remove_tree(supervised->scratch_directory->path);
}

Status supervisor_start(const CommandSpec *command, const ScratchDirectory *scratch_directory, Supervisor *supervisor,
                        Error *err)
{
    SupervisedCommand supervised = {.command = command,
                                    .scratch_directory = scratch_directory,
                                    .fork_server_pid = getppid(),
                                    .output_descriptor = -1};
    return child_process_start("dsweep-superv", supervise_command, &supervised, &supervisor->process, err);
}

/* A failure is noticed when the reply is read. */
static void send_request(const Supervisor *supervisor, SupervisorRequest request, const char *argument)
{
    g_autofree char *packet = g_strdup_printf("%c%s", request, argument);
    (void)packet_send(supervisor->process.socket, packet, strlen(packet));
}

void supervisor_begin_job(const Supervisor *supervisor, const char *log_path)
{
    send_request(supervisor, REQUEST_BEGIN_JOB, log_path);
}

Status supervisor_wait_for_exit(const Supervisor *supervisor, Error *err)
{
    ExitInfo exit_info;
    if (!packet_receive(supervisor->process.socket, &exit_info, sizeof exit_info))
        return RUNTIME_ERROR(err, "the program's supervisor process was killed, possibly by the out-of-memory killer");
    if (exit_info.start_errno)
        return RUNTIME_ERROR(err, "cannot create the program's process: %s", g_strerror(exit_info.start_errno));
    if (exit_info.log_limit_exceeded)
        return RUNTIME_ERROR(err, "the program wrote more than %zu MB of output and was killed", MAX_OUTPUT_MEGABYTES);
    if (exit_info.is_interrupted)
        return RUNTIME_ERROR(err, "the program was interrupted by SIGTERM");
    if (exit_info.wait_status == 0)
        return STATUS_OK;
    g_autofree char *description = child_process_describe_exit(exit_info.wait_status);
    if (WIFEXITED(exit_info.wait_status) && *exit_info.last_output_line)
        return RUNTIME_ERROR(err, "the program %s after printing \"%s\"", description, exit_info.last_output_line);
    return RUNTIME_ERROR(err, "the program %s", description);
}

Status supervisor_end_job(const Supervisor *supervisor, Error *err)
{
    send_request(supervisor, REQUEST_END_JOB, "");
    return supervisor_wait_for_exit(supervisor, err);
}

void supervisor_stop(Supervisor *supervisor)
{
    if (supervisor->process.pid)
        send_request(supervisor, REQUEST_KILL, "");
    child_process_stop(&supervisor->process);
}
