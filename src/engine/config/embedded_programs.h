/* Programs whose code is embedded in discosweep. A sweep declares one only by using its name, so the name remains
   available for a program, feature file, encoder or import of the user's. */
#pragma once

#include "core/io/yaml_tree.h"
#include "models/training/model_registry.h"

/* Returns the template of the embedded program that `program`, a member of `programs:`, configures. Returns nullptr if
   there is none of that name, or if `program` has its own command or function. */
const ModelComponent *embedded_programs_find_template(const ModelRegistry *registry, const YamlTree *program);
/* For each embedded program that the sweep file `root` uses, adds the member of `programs:` if it is absent, and the
   default settings and resources that it omits. */
[[nodiscard]] Status embedded_programs_add_defaults(const ModelRegistry *registry, YamlTree *root, Error *err);
