/* The stop signals (SIGUSR1, SIGTERM, SIGINT and SIGHUP), which request an orderly shutdown. */
#pragma once

/* Unblocks the stop signals and makes them only set a flag, which this call clears. A second SIGINT exits at once with
   STATUS_STOPPED. Also ignores SIGXFSZ, so that exceeding the file size limit fails the write, as a full disk does. */
void signals_install_handlers();
/* Restores the handlers and the signal mask that signals_install_handlers replaced. */
void signals_restore_handlers();
/* Returns whether a stop signal has arrived since signals_install_handlers. */
bool signals_is_stop_requested();
/* Ignores the stop signals and SIGTTOU. For child processes that their parent terminates. */
void signals_ignore_stop_requests();
