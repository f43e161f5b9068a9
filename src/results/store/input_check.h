/* Prevents results that were trained on different data, or by different revisions of a model, from being mixed. */
#pragma once

#include "core/schema/input_record.h"

/* Adds copies of `new_inputs` to `inputs`; both contain InputRecord. Returns STATUS_BAD_INPUT, describing the change,
   if `inputs` has one of them with another hash. With `allow_renewal`, a renewable input is replaced instead, with a
   notice. Messages give `results_name` as the origin of `inputs`, and `source_name` as that of `new_inputs`. */
[[nodiscard]] Status input_check_merge_records(GPtrArray *inputs, const char *results_name, const GPtrArray *new_inputs,
                                               const char *source_name, bool allow_renewal, Error *err);
