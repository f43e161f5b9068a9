/* Support functions for the libFuzzer targets. */
#pragma once

#include <stdint.h>

#include "core/base/error.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Returns a temporary directory that is private to this process and is removed at exit. */
const char *fuzz_get_directory();
/* Writes `size` bytes of `data` to the relative path `name` in that directory, creating its parent directories. Returns
   the interned path. */
const char *fuzz_write_file(const char *name, const void *data, size_t size);
/* Returns whether `status` is STATUS_OK. Aborts unless it is that or an input error with a message in `err`. */
bool fuzz_check_status(Status status, const Error *err);
