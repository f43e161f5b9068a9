/* The readers of a sweep file's sections, which sweep_config_read calls in this order. Only this directory includes it.
 */
#pragma once

#include "engine/config/sweep_config.h"

/* ---- sweep_keys.c: the valid keys ---- */

/* The top-level keys that have one scalar value. */
extern const SettingDefinition ALPHA_KEY, TEST_KEY, CORRECTION_KEY, KEEP_WEIGHTS_KEY, TIME_LIMIT_KEY, MAX_SEEDS_KEY;
/* The keys under `search:`, nullptr-terminated. */
extern const char *const SEARCH_KEY_NAMES[];
/* The settings that are reported separately if the file has no `by:`, nullptr-terminated. */
extern const char *const DEFAULT_GROUP_BY[];

/* Returns the names of the top-level keys. Interned. */
StringList sweep_keys_list_top_level();
/* Returns the names of the keys under `data:`, including those of `registry`. Interned. */
StringList sweep_keys_list_data(const ModelRegistry *registry);

/* ---- The section readers. `root` is the top-level map. ---- */

/* Applies each "KEY=VALUE" of `overrides`, which may be nullptr, to `root`. `registry` supplies the data keys. */
[[nodiscard]] Status overrides_apply_all(YamlTree *root, StringList overrides, const ModelRegistry *registry,
                                         Error *err);
/* Reads `programs:`, and adds each program and the settings that its command introduces to config->registry. */
[[nodiscard]] Status programs_section_read(SweepConfig *config, const YamlTree *root, Error *err);
/* If there is a key `corpora:`, adds the setting `corpus` to config->registry. */
void corpora_section_add_setting(SweepConfig *config, const YamlTree *root);
/* Reads `data:`, and adds the features of every corpus to config->registry. Requires config->axes. */
[[nodiscard]] Status data_section_read(SweepConfig *config, const YamlTree *root, Error *err);
/* Reads `sweep:`, and the top-level `folds`, `fold_seed` and `max_seeds`, into config->axes. */
[[nodiscard]] Status sweep_section_read(SweepConfig *config, const YamlTree *root, Error *err);
/* Reads the remaining top-level keys into config->metadata. */
[[nodiscard]] Status top_level_keys_read(SweepConfig *config, const YamlTree *root, Error *err);
/* Reads `metric`, `slices` and `display_names` from `root` into config->metadata. */
[[nodiscard]] Status report_keys_read(SweepConfig *config, const YamlTree *root, Error *err);

/* Reads `corpora:` into config->corpora. */
[[nodiscard]] Status corpora_section_read(SweepConfig *config, const YamlTree *root, Error *err);

/* Sets `*value` to the member of `map` that `key` defines, or to its default value. */
[[nodiscard]] Status top_level_keys_read_scalar(const YamlTree *map, const SettingDefinition *key, Value *value,
                                                Error *err);

/* Validates the axes `folds` and `fold_seed` of `config`, and resets an unused fold_seed. */
[[nodiscard]] Status sweep_section_check_folds(SweepConfig *config, Error *err);

/* ---- data_section.c: keys and paths ---- */

/* Reads the members of the map `data` that are valid under `data:`. It may be nullptr. */
[[nodiscard]] Status data_section_read_keys(SweepConfig *config, const YamlTree *data, Error *err);
/* Returns `path` as an absolute, interned path. A relative one is resolved from the directory of the sweep file, or
   from the working directory if `location` is that of an override. */
const char *data_section_resolve_path(const SweepConfig *config, const char *path, const char *location);
/* Reads the key `vectors`, whose value is `files`: sets the axis of that name to the files' labels, and adds a data
   option for each. */
[[nodiscard]] Status data_section_read_vectors(SweepConfig *config, const YamlTree *files, Error *err);
