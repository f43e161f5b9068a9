/* Distributes the input data of the tasks: one copy a node, in an anonymous in-memory file that the kernel frees when
   its last descriptor and mapping are closed. */
#pragma once

#include "core/base/array_map.h"
#include "engine/scheduler/communicator.h"

/* Returns the descriptor of a new in-memory file, or -1 with errno set. */
int shared_data_create_empty_file();
/* Sets `err` from errno, after a failure to create or write an in-memory file. */
[[nodiscard]] Status shared_data_set_storage_error(Error *err);
/* Serialises `arrays` to a new in-memory file, and sets *descriptor to it. The caller closes it. */
[[nodiscard]] Status shared_data_create_file(const ArrayMap *arrays, int *descriptor, Error *err);
/* Collective. Rank 0 passes the file's `descriptor`, and the other ranks -1. Returns a descriptor of this node's copy,
   which the caller closes; on rank 0 it is `descriptor`. Aborts the run if a node cannot store its copy. */
int shared_data_broadcast_file(Communicator *communicator, int descriptor);
