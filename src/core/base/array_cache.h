/* A cache of expensive, deterministic results in $XDG_CACHE_HOME/discosweep (default: ~/.cache/discosweep). The key of
   an entry is a hash of everything that it was computed from. No failure is an error: the caller computes the result
   again. */
#pragma once

#include "core/base/array_map.h"

/* Extends `*key` by the contents of the file `path`, or by the names and contents of all files under the directory.
   Returns false if there is one that cannot be read twice, such as a pipe; the result must then not be cached. */
[[nodiscard]] bool array_cache_hash_path(uint64_t *key, const char *path);

/* Returns the read-only arrays that this build of the library saved under `key`, or nullptr if they are absent or
   damaged. The caller frees the result. */
ArrayMap *array_cache_load_entry(uint64_t key);
/* Saves `arrays` under `key`, and removes the least recently used entries that exceed the size limit. */
void array_cache_save_entry(uint64_t key, const ArrayMap *arrays);
