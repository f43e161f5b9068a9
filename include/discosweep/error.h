/* Status codes, error messages and notices. */
#ifndef DISCOSWEEP_ERROR_H
#define DISCOSWEEP_ERROR_H

/* The values are the program's exit statuses. */
typedef enum DiscosweepStatus {
    DISCOSWEEP_OK = 0,
    DISCOSWEEP_FAILED = 1,
    DISCOSWEEP_BAD_INPUT = 2, /* no file was created or changed */
    DISCOSWEEP_STOPPED = 75,  /* by a signal; all finished jobs are saved */
} DiscosweepStatus;

/* Set by a call that does not return DISCOSWEEP_OK. The message is empty if another MPI rank reports the error. */
typedef struct DiscosweepError {
    char message[2048];
} DiscosweepError;

/* Sets the `handler` of notices: informational lines for the user, such as the pairs that a reader skipped. `line` is
   valid only during the call. By default, or if `handler` is NULL, notices are written to standard error. */
void discosweep_on_notice(void (*handler)(const char *line));

/* Returns the version of the library, as a static string. */
const char *discosweep_version(void);

#endif
