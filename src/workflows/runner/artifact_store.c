/* Finds the store that has a shared artifact. */
#include "workflows/runner/sweep_run.h"

static bool has_artifact(const ResultStore *store, ContentId id)
{
    return store && result_store_has_shared(store, id) && !result_store_find_lost_shared_weights(store, id);
}

ResultStore *sweep_run_find_artifact_store(const SweepRun *run, ContentId id)
{
    if (has_artifact(run->store, id))
        return run->store;
    return has_artifact(run->base_store, id) ? run->base_store : nullptr;
}
