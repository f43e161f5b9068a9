/* The settings, data keys and model components that a sweep can use: the built-in ones, which api/builtin_models.c
   supplies, and those that a sweep file, a library caller or an import declares. */
#pragma once

#include "models/training/model.h"
#include "models/training/setting_definition.h"

/* A model-specific key under `data:`. */
typedef struct DataKeyDefinition {
    const char *name;
    bool is_path;
    const char *help;
} DataKeyDefinition;

/* The built-in definitions. Each array has static storage. */
typedef struct BuiltinDefinitions {
    const SettingDefinition *settings;       /* terminated by a nullptr name */
    const DataKeyDefinition *data_keys;      /* terminated by a nullptr name */
    const ModelComponent *const *components; /* nullptr-terminated, in the order of a model's name */
    const ModelComponent *const *templates;  /* nullptr-terminated; each is named as its DeclarationKind */
} BuiltinDefinitions;

typedef struct ModelRegistry ModelRegistry;

/* Returns a registry of `builtins`, which it borrows. The caller frees it. */
ModelRegistry *model_registry_new(const BuiltinDefinitions *builtins);
/* Returns a registry with the built-in definitions of `base`, and with `declarations` (ModelDeclaration, from a results
   file or the shared data) instead of those of `base`. An invalid declaration is skipped with a notice. */
ModelRegistry *model_registry_new_from_declarations(const ModelRegistry *base, const GPtrArray *declarations);
void model_registry_free(ModelRegistry *registry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ModelRegistry, model_registry_free)

/* Returns the SettingDefinition pointers: the built-in ones, then the added ones in order of addition. */
const GPtrArray *model_registry_get_settings(const ModelRegistry *registry);
/* Returns the setting `name`, matched case-insensitively, or nullptr. */
const SettingDefinition *model_registry_find_setting(const ModelRegistry *registry, const char *name);
/* Adds a copy of `setting`, replacing one with the same name. Its name is interned; its other strings must outlive
 * `registry`. */
void model_registry_add_setting(ModelRegistry *registry, SettingDefinition setting);
/* Returns the model-specific keys under `data:`, terminated by a nullptr name. */
const DataKeyDefinition *model_registry_get_data_keys(const ModelRegistry *registry);

/* Returns the ModelComponent pointers: the declared ones in order of name, then the built-in ones. */
const GPtrArray *model_registry_get_components(const ModelRegistry *registry);
/* Returns BuiltinDefinitions.templates. */
const ModelComponent *const *model_registry_get_templates(const ModelRegistry *registry);
/* Returns the ModelDeclaration pointers, in order of addition. */
const GPtrArray *model_registry_get_declarations(const ModelRegistry *registry);
/* Adds a component with the name of `declaration`, which is copied, from the template of its kind. Rejects an invalid
   name and one that is in use. */
[[nodiscard]] Status model_registry_add_component(ModelRegistry *registry, const ModelDeclaration *declaration,
                                                  Error *err);
/* Adds a component for each imported model among `declarations` (ModelDeclaration). */
[[nodiscard]] Status model_registry_add_imported_models(ModelRegistry *registry, const GPtrArray *declarations,
                                                        Error *err);

/* Sets `*model` to the model `name`, whose components may be in any order and letter case. `registry` owns it. Rejects
   an unknown component, suggesting the nearest, and an invalid combination. */
[[nodiscard]] Status model_registry_resolve_model(ModelRegistry *registry, const char *name, const Model **model,
                                                  Error *err);
/* Returns whether the learner or a component of `model` uses `setting`. */
bool model_uses_setting(const Model *model, const SettingDefinition *setting);
/* Validates the built-in settings that `model` uses in `spec`, which was read from a file, and converts each to its
   type. An absent setting with omit_default_from_id gets its default. An error message starts with the setting's name.
 */
[[nodiscard]] Status model_registry_validate_settings(const ModelRegistry *registry, const Model *model, JobSpec *spec,
                                                      Error *err);
