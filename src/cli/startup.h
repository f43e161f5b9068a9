/* Process-wide settings of the program, which the library must not impose on its callers. */
#pragma once

/* Call it first in `main`. It may execute the program again, with the same `argv`. */
void startup_configure_process(char **argv);
/* Defers the stop signals until discosweep_run or discosweep_merge handles them, and discards later ones, so that
   a late time-limit warning cannot change the exit status. */
void startup_defer_stop_signals();
