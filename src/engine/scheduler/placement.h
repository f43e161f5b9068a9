/* Decides which task starts next on a node.

   The classes of the queue get quotas, by filling an imaginary empty node with their tasks in order of priority. A task
   starts only while its class is below its quota. So small tasks use whatever the large ones cannot, but never delay
   them by more than the tasks that are already running. */
#pragma once

#include "engine/scheduler/node.h"

/* Makes one decision, and returns the slot that it concerns, or nullptr if nothing can be done on `node` now.

   If the slot is SLOT_BUSY, the caller starts its task, which has been removed from `queue`. If it is SLOT_STOPPING,
   another task needs its resources: the caller terminates its worker, and then calls worker_slot_release. */
WorkerSlot *placement_select_slot(Node *node, TaskQueue *queue);
/* Makes the busy `slot` idle. It keeps its resources, so that the next task with its affinity key reuses its worker. */
void placement_mark_task_finished(WorkerSlot *slot);
