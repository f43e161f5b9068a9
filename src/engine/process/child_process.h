/* Starts, kills and reaps child processes. Every child leads its own process group, so that killing it also kills the
   processes that it started, and killing its parent's group does not kill it. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "core/base/error.h"

typedef enum ChildLifetime : uint8_t {
    CHILD_DIES_WITH_PARENT, /* the kernel sends it SIGKILL when its parent exits */
    CHILD_OUTLIVES_PARENT,  /* it must detect its parent's exit, clean up and exit */
} ChildLifetime;

/* Like fork: returns 0 in the child and the child's id in the parent, or -1 with errno set. */
pid_t child_process_fork(ChildLifetime lifetime);
/* Sends SIGKILL to the child `pid` and to its process group, reaps the child and returns its wait status. */
int child_process_kill(pid_t pid);
/* Kills and reaps all remaining children. In a subreaper this includes every orphaned descendant. */
void child_process_kill_all();
/* Closes every descriptor from `first_descriptor` upwards, like closefrom, which glibc has only from version 2.34. */
void child_process_close_descriptors(int first_descriptor);
/* Describes `wait_status` as a predicate, such as "exited with status 1". The caller frees the result. */
char *child_process_describe_exit(int wait_status);

/* A child that serves its parent over a packet socket, and exits when the parent's end closes. It therefore gets to
   clean up even after its parent receives SIGKILL. */
typedef struct ChildProcess {
    pid_t pid;  /* 0 if it is not running */
    int socket; /* the parent's end */
} ChildProcess;

/* Runs in the child, which exits with status 0 when this returns. `socket` is the child's end. */
typedef void ChildMain(void *context, int socket);

/* Starts a child that calls `child_main` with its copy of `context`. `name` is its command name, of at most 15
   characters. */
[[nodiscard]] Status child_process_start(const char *name, ChildMain *child_main, void *context, ChildProcess *child,
                                         Error *err);
/* Closes the socket and waits for the child to exit. Does nothing if `child` is not running. */
void child_process_stop(ChildProcess *child);
