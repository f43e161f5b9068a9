/* Shows other hosts that a process is alive by updating a file's modification time. Unlike a file lock, this works on
   every shared file system. */
#pragma once

typedef struct Heartbeat Heartbeat;

/* Starts a thread that updates the time of the file `descriptor` every second, until heartbeat_stop. */
Heartbeat *heartbeat_start(int descriptor);
/* Joins the thread and frees `heartbeat`, which may be nullptr. */
void heartbeat_stop(Heartbeat *heartbeat);
/* Returns whether some process is updating the time of the file `path`. If the file is recent, this waits for the next
   update, for up to 10 s, so that the hosts' clocks need not agree closely. */
bool heartbeat_is_active(const char *path);
