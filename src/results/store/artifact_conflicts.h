/* Two processor types can train one shared artifact to different values, and a job's weights are valid only with the
   copy that it was trained on. A merge therefore keeps both copies, the second under an id derived from its content. */
#pragma once

#include "results/store/result_store.h"

/* Adds each shared item of `source` that `store` has with different content, and updates the KIND_id fields of the jobs
   of `source` to its new id. Call it before result_store_add_jobs_from. It changes no file. */
[[nodiscard]] Status artifact_conflicts_resolve(ResultStore *store, ResultStore *source, Error *err);
