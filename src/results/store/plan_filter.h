/* Reduces the stored table /plan before it is decoded. Every shard stores the plan of its entire sweep, and decoding
   each copy would dominate the time of merging many shards. */
#pragma once

#include "core/base/array_map.h"

/* Sets `*plan_hash` to the hash of /plan in `tables`. If it already had that value, removes from /plan every row except
   the first and those whose ids are in /jobs. The plan with the previous hash must have been valid. */
void plan_filter_reduce_if_repeated(ArrayMap *tables, uint64_t *plan_hash);
