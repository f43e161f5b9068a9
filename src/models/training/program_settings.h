/* The names, defaults and types of the settings that a program declares under `settings:`. */
#pragma once

#include "core/schema/model_declaration.h"

/* Returns whether /jobs or /plan can have a column `name` that is not a setting. */
bool program_setting_is_reserved(const char *name);
/* Returns the name, interned, that the setting `name` has in the results: "NAME_setting" if it is reserved. */
const char *program_setting_get_stored_name(const char *name);
/* The inverse: returns the name that the sweep file and the program use. */
const char *program_setting_get_public_name(const char *stored_name);

/* Records the default `value` of the setting `stored_name` in `declaration`. */
void program_setting_set_default(ModelDeclaration *declaration, const char *stored_name, Value value);
/* Gives each setting of `spec` that is not a field of `specified_settings` its default from `declaration`. */
void program_setting_apply_defaults(const ModelDeclaration *declaration, const Row *specified_settings, JobSpec *spec);

/* Records in `declaration` that a function receives the stored `value` of `stored_name` as the JSON `literal`. A
   column has one type, so true, null and the 3 of [3, auto] are stored as strings. */
void program_setting_add_literal(ModelDeclaration *declaration, const char *stored_name, Value value,
                                 const char *literal);
/* Appends `value` of `stored_name` to `json`. `literals` are the setting_literals of its declaration. */
void program_setting_append_json(GString *json, StringList literals, const char *stored_name, Value value);
