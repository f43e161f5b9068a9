/* The only module that links the concrete models to the rest of the program. */
#pragma once

#include "models/training/model_registry.h"

/* Returns a registry with the definitions of builtin_models.def and the encoders that the calling program has
   registered. The caller frees it. */
ModelRegistry *builtin_models_create_registry();
