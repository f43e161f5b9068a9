#include "discosweep/encoder.h"

#include "api/builtin_models.h"
#include "models/external/encoder_registry.h"

Status discosweep_register_encoder(const DiscosweepEncoder *encoder, Error *err)
{
    g_autoptr(ModelRegistry) registry = builtin_models_create_registry();
    return encoder_registry_add_encoder(encoder, registry, err);
}
