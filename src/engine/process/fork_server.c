#include "engine/process/fork_server.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "engine/process/packet.h"
#include "engine/process/signals.h"
#include "engine/process/worker.h"

/* The descriptors that a spawn request passes to the server. */
typedef struct WorkerDescriptors {
    int socket, shared_data;
} WorkerDescriptors;

/* The response is an int: a wait status, a new process id, or a negated errno. */
typedef struct ForkRequest {
    pid_t pid_to_kill; /* 0 to spawn a worker, whose WorkerDescriptors are in `control` */
    struct iovec payload;
    alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(WorkerDescriptors))];
    struct msghdr message;
} ForkRequest;

typedef struct WorkerEntryPoint {
    TaskHandler *handler;
    void *handler_context;
} WorkerEntryPoint;

/* Returns the header of the request's control message. */
static struct cmsghdr *init_request(ForkRequest *request, pid_t pid_to_kill)
{
    *request =
        (ForkRequest){.pid_to_kill = pid_to_kill, .payload = {&request->pid_to_kill, sizeof request->pid_to_kill}};
    request->message = (struct msghdr){.msg_iov = &request->payload,
                                       .msg_iovlen = 1,
                                       .msg_control = request->control,
                                       .msg_controllen = pid_to_kill ? 0 : sizeof request->control};
    return (struct cmsghdr *)request->control;
}

/* Returns the worker's process id, or a negated errno. */
static pid_t fork_worker(const WorkerEntryPoint *entry_point, int server_socket, WorkerDescriptors descriptors)
{
    pid_t pid = child_process_fork(CHILD_DIES_WITH_PARENT);
    int fork_errno = errno;
    if (pid == 0) {
        close(server_socket);
        worker_serve_requests(descriptors.socket, descriptors.shared_data, entry_point->handler,
                              entry_point->handler_context);
    }
    close(descriptors.socket);
    close(descriptors.shared_data);
    return pid > 0 ? pid : -fork_errno;
}

static void serve_fork_requests(void *entry_point, int socket)
{
    signals_ignore_stop_requests();
    signal(SIGCHLD, SIG_DFL);
    g_autoptr(GHashTable) worker_pids = g_hash_table_new_full(g_int_hash, g_int_equal, g_free, nullptr);
    for (ForkRequest request;;) {
        struct cmsghdr *control = init_request(&request, 0);
        if (TEMP_FAILURE_RETRY(recvmsg(socket, &request.message, MSG_CMSG_CLOEXEC)) <= 0)
            break;
        int response;
        if (request.pid_to_kill) {
            g_hash_table_remove(worker_pids, &request.pid_to_kill);
            response = child_process_kill(request.pid_to_kill);
        } else if (request.message.msg_flags & MSG_CTRUNC) {
            response = -EMFILE;
        } else {
            WorkerDescriptors descriptors;
            memcpy(&descriptors, CMSG_DATA(control), sizeof descriptors);
            response = fork_worker(entry_point, socket, descriptors);
            if (response > 0)
                g_hash_table_add(worker_pids, g_memdup2(&response, sizeof response));
        }
        if (!packet_send(socket, &response, sizeof response))
            break;
    }
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, worker_pids);
    for (void *pid; g_hash_table_iter_next(&iterator, &pid, nullptr);)
        child_process_kill(*(pid_t *)pid);
}

Status fork_server_start(TaskHandler *handler, void *handler_context, ForkServer *server, Error *err)
{
    return child_process_start("dsweep-forksrv", serve_fork_requests, &(WorkerEntryPoint){handler, handler_context},
                               &server->process, err);
}

void fork_server_stop(ForkServer *server)
{
    child_process_stop(&server->process);
}

/* Resumes the server if SIGSTOP has suspended it, which would otherwise block the rank forever. */
static bool receive_response(const ForkServer *server, int *response)
{
    constexpr int RESUME_INTERVAL_MS = 100;
    while (poll(&(struct pollfd){.fd = server->process.socket, .events = POLLIN}, 1, RESUME_INTERVAL_MS) <= 0)
        kill(server->process.pid, SIGCONT);
    return packet_receive(server->process.socket, response, sizeof *response);
}

/* Returns the server's response, or -1 with errno set. */
static int send_request(const ForkServer *server, const ForkRequest *request)
{
    int response;
    if (TEMP_FAILURE_RETRY(sendmsg(server->process.socket, &request->message, MSG_NOSIGNAL)) <= 0 ||
        !receive_response(server, &response))
        response = -EPIPE;
    errno = MAX(-response, 0);
    return MAX(response, -1);
}

pid_t fork_server_spawn_worker(const ForkServer *server, int shared_data_descriptor, int *socket)
{
    int sockets[2];
    if (!packet_open_socket_pair(sockets))
        return -1;
    WorkerDescriptors descriptors = {.socket = sockets[1], .shared_data = shared_data_descriptor};
    ForkRequest request;
    struct cmsghdr *control = init_request(&request, 0);
    *control =
        (struct cmsghdr){.cmsg_len = CMSG_LEN(sizeof descriptors), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(control), &descriptors, sizeof descriptors);
    pid_t pid = send_request(server, &request);
    close(sockets[1]);
    if (pid < 0)
        close(sockets[0]);
    else
        *socket = sockets[0];
    return pid;
}

int fork_server_kill_worker(const ForkServer *server, pid_t worker_pid)
{
    ForkRequest request;
    init_request(&request, worker_pid);
    return send_request(server, &request);
}
