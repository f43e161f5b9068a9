/* The settings of programs: those under `settings:`, and those that a command's placeholders introduce. `root` is the
   top-level map of the sweep file. Only this directory includes it. */
#pragma once

#include "engine/config/sweep_config.h"

/* Adds the setting `name`, which has values under `sweep:` or a default under a program's `settings:`, to `registry`,
   with the narrowest type that accepts them all. */
void declared_settings_define(ModelRegistry *registry, const YamlTree *root, const char *name);
/* Adds the members of `settings`, which may be nullptr, to `declaration`, and to `registry` if they are new. */
[[nodiscard]] Status declared_settings_read(ModelRegistry *registry, const YamlTree *root, const YamlTree *settings,
                                            ModelDeclaration *declaration, Error *err);
/* Replaces each reserved name under `sweep:` and `by:` that a program declares by its stored name. Call it last. */
void declared_settings_rename_reserved(const ModelRegistry *registry, const YamlTree *root);
/* Returns whether a program may define the setting `name`: there is none, or it is an ablation, which is then replaced.
 */
bool declared_settings_is_name_free(const ModelRegistry *registry, const char *name);
