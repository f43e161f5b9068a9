/* Parses NumPy's .npy format: float, integer or bool of any width, in either byte order, in C or Fortran order. */
#pragma once

#include "core/io/number_table.h"

/* Returns whether the `size` bytes at `bytes` start with the .npy signature. */
bool npy_has_signature(const char *bytes, size_t size);
/* Converts the contents of a .npy file, `size` bytes at `bytes`, to `table`. `path` is used only in messages. The
   caller clears `table`, also after a failure. */
[[nodiscard]] Status npy_parse(const char *path, const char *bytes, size_t size, NumberTable *table, Error *err);
/* Returns whether the `size` bytes at `bytes` are a valid .npy file with a numeric dtype. */
bool npy_has_numbers(const char *bytes, size_t size);
/* Like npy_parse, but sets the row ids of `table`, which has its values, from a vector of numbers or strings. */
[[nodiscard]] Status npy_parse_row_ids(const char *path, const char *bytes, size_t size, NumberTable *table,
                                       Error *err);
