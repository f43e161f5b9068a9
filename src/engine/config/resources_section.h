/* The key `resources:` of a program. */
#pragma once

#include "core/base/resource_request.h"
#include "core/io/yaml_tree.h"

/* Overwrites the members of `request` that the map `resources` specifies. Does nothing if `resources` is nullptr. */
[[nodiscard]] Status resources_section_read(const YamlTree *resources, ResourceRequest *request, Error *err);
