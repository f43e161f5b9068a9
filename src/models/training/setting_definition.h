/* The definition of one setting: its type, default value, valid values and help text. */
#pragma once

#include "core/base/error.h"
#include "core/base/string_util.h"
#include "core/base/value.h"

typedef enum SettingType : uint8_t { SETTING_INTEGER, SETTING_DOUBLE, SETTING_BOOL, SETTING_STRING } SettingType;

typedef struct SettingDefinition {
    const char *name;
    SettingType type;
    const char *default_text; /* as written in a sweep file; nullptr or "" gives the blank value */
    const char *help;
    double min, max;    /* the valid range of a number, inclusive */
    StringList choices; /* the valid values of a string; nullptr allows any */
    StringList used_by; /* the names of the built-in components and learners that use it */
    bool is_used_by_all_models;
    /* At its default value it is excluded from job ids, so that adding the setting keeps existing results valid. */
    bool omit_default_from_id;
    StringList omit_default_for_learners; /* likewise, but only for these learners, which adopted it later */
    /* The value is the label of a file. Job ids contain the hash of the file's content instead. */
    bool is_file_label;
} SettingDefinition;

/* Parses `text` into `*value`; a boolean is the integer 0 or 1. An error message starts with the name of `setting`. */
[[nodiscard]] Status setting_parse_value(const SettingDefinition *setting, const char *text, Value *value, Error *err);
/* Returns the parsed default_text of `setting`. */
Value setting_get_default_value(const SettingDefinition *setting);
/* Returns the value that is stored for a model that does not use `setting`: 0 or "". */
Value setting_get_blank_value(const SettingDefinition *setting);
