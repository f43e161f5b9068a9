#include "api/builtin_models.h"

#include "models/external/encoder_registry.h"

/* builtin_models.def is included once for each table, with the macros of the other tables defined as empty. */
#define SETTING(...)
#define DATA_KEY(...)

#define COMPONENT(name) extern const ModelComponent name##_component;
#define TEMPLATE COMPONENT
#include "api/builtin_models.def"
#undef COMPONENT
#undef TEMPLATE

#define COMPONENT(name) &name##_component,
#define TEMPLATE(...)
static const ModelComponent *const COMPONENTS[] = {
#include "api/builtin_models.def"
    nullptr,
};
#undef COMPONENT
#undef TEMPLATE

#define COMPONENT(...)
#define TEMPLATE(name) &name##_component,
static const ModelComponent *const TEMPLATES[] = {
#include "api/builtin_models.def"
    nullptr,
};
#undef TEMPLATE
#undef DATA_KEY

#define TEMPLATE(...)
#define DATA_KEY(name, is_path, help) {#name, is_path, help},
static const DataKeyDefinition DATA_KEYS[] = {
#include "api/builtin_models.def"
    {},
};
#undef DATA_KEY
#undef SETTING

#define DATA_KEY(...)
#define ALL_MODELS .is_used_by_all_models = true
#define USED_BY(...) .used_by = STRING_LIST(__VA_ARGS__)
// NOLINTBEGIN(bugprone-macro-parentheses): USERS is a designated initialiser
#define SETTING(NAME, TYPE, DEFAULT, USERS, HELP, ...)                                                                 \
    {.name = #NAME, .type = SETTING_##TYPE, .default_text = (DEFAULT), USERS, .help = (HELP), __VA_ARGS__},
// NOLINTEND(bugprone-macro-parentheses)
static const SettingDefinition SETTINGS[] = {
#include "api/builtin_models.def"
    {},
};

ModelRegistry *builtin_models_create_registry()
{
    static const BuiltinDefinitions DEFINITIONS = {
        .settings = SETTINGS, .data_keys = DATA_KEYS, .components = COMPONENTS, .templates = TEMPLATES};
    ModelRegistry *registry = model_registry_new(&DEFINITIONS);
    Error err;
    if (encoder_registry_add_components(registry, &err) != STATUS_OK)
        g_error("a registered encoder is invalid: %s", err.message);
    return registry;
}
