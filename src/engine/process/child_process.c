#include "engine/process/child_process.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/files.h"
#include "engine/process/packet.h"

pid_t child_process_fork(ChildLifetime lifetime)
{
    pid_t parent_pid = getpid(), pid = fork();
    if (pid < 0)
        return pid;
    setpgid(pid, 0); /* in both processes, so that the group exists whichever runs first */
    /* getppid detects a parent that exited before prctl took effect. */
    if (pid == 0 && lifetime == CHILD_DIES_WITH_PARENT &&
        (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent_pid))
        _exit(EXIT_FAILURE);
    return pid;
}

int child_process_kill(pid_t pid)
{
    int wait_status = 0;
    kill(-pid, SIGKILL);
    kill(pid, SIGKILL); /* it may have left its group */
    TEMP_FAILURE_RETRY(waitpid(pid, &wait_status, 0));
    return wait_status;
}

/* `pid_text` is an entry of /proc. Returns 0 if it is not a running process. */
static pid_t read_parent_pid(const char *pid_text)
{
    g_autofree char *path = g_strconcat("/proc/", pid_text, "/stat", nullptr), *contents = nullptr;
    if (!g_ascii_isdigit(*pid_text) || !g_file_get_contents(path, &contents, nullptr, nullptr))
        return 0;
    const char *name_end = strrchr(contents, ')'); /* the format is "PID (NAME) STATE PARENT_PID ..." */
    return name_end ? (pid_t)g_ascii_strtoll(name_end + strlen(") S "), nullptr, 10) : 0;
}

static void signal_children(int signal_number)
{
    g_auto(GStrv) entries = directory_list_names("/proc");
    for (char **entry = entries; *entry; entry++)
        if (read_parent_pid(*entry) == getpid())
            kill((pid_t)g_ascii_strtoll(*entry, nullptr, 10), signal_number);
}

void child_process_kill_all()
{
    for (pid_t reaped_pid; (reaped_pid = waitpid(-1, nullptr, WNOHANG)) >= 0;) {
        if (reaped_pid == 0) {
            signal_children(SIGKILL);
            g_usleep(1000);
        }
    }
}

void child_process_close_descriptors(int first_descriptor)
{
    g_auto(GStrv) names = directory_list_names("/proc/self/fd");
    for (char **name = names; *name; name++) {
        int descriptor = (int)g_ascii_strtoll(*name, nullptr, 10);
        if (descriptor >= first_descriptor)
            close(descriptor);
    }
}

char *child_process_describe_exit(int wait_status)
{
    if (WIFEXITED(wait_status))
        return g_strdup_printf("exited with status %d", WEXITSTATUS(wait_status));
    int signal_number = WTERMSIG(wait_status);
    return g_strdup_printf("was terminated by signal %d (%s)%s", signal_number, strsignal(signal_number),
                           signal_number == SIGKILL ? ", possibly by the out-of-memory killer" : "");
}

Status child_process_start(const char *name, ChildMain *child_main, void *context, ChildProcess *child, Error *err)
{
    int sockets[2];
    if (!packet_open_socket_pair(sockets))
        return RUNTIME_ERROR(err, "cannot create a socket: %s; raise the limit on open files", g_strerror(errno));
    pid_t pid = child_process_fork(CHILD_OUTLIVES_PARENT);
    int fork_errno = errno;
    if (pid == 0) {
        close(sockets[0]);
        prctl(PR_SET_NAME, name);
        child_main(context, sockets[1]);
        _exit(EXIT_SUCCESS);
    }
    close(sockets[1]);
    if (pid < 0) {
        close(sockets[0]);
        return RUNTIME_ERROR(err, "cannot start a process: %s; raise the limit on processes", g_strerror(fork_errno));
    }
    *child = (ChildProcess){.pid = pid, .socket = sockets[0]};
    return STATUS_OK;
}

void child_process_stop(ChildProcess *child)
{
    if (!child->pid)
        return;
    shutdown(child->socket, SHUT_RDWR); /* another process may have inherited a copy of the descriptor */
    close(child->socket);
    kill(child->pid, SIGCONT); /* a suspended child would never exit */
    TEMP_FAILURE_RETRY(waitpid(child->pid, nullptr, 0));
    *child = (ChildProcess){};
}
