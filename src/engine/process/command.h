/* Executes an external command as if a shell had started it: as a single process, outside the MPI job. */
#pragma once

constexpr int COMMAND_CHANNEL_DESCRIPTOR = 3;

/* The members are borrowed. */
typedef struct CommandSpec {
    char *const *arguments; /* ends with nullptr; the first is searched for on PATH */
    char *const *variables; /* names alternating with values, to add to the environment; ends with nullptr */
    const char *working_directory;
    int channel_descriptor;      /* becomes COMMAND_CHANNEL_DESCRIPTOR; -1 for none */
    int channel_peer_descriptor; /* the worker's end of it, which the supervisor closes; -1 for none */
    int preload_descriptor;      /* a shared library to add to LD_PRELOAD, which the parent keeps open; -1 for none */
    double grace_seconds;        /* from SIGTERM to SIGKILL */
} CommandSpec;

/* Replaces this process, a new child, with `command`. Its output goes to `output_descriptor`, its input is empty, and
   its TMPDIR is `temporary_directory`. Exits with status 127 if the command cannot be started. */
[[noreturn]] void command_execute(const CommandSpec *command, const char *temporary_directory, int output_descriptor);
