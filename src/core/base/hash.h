/* Content hashes (XXH3, 64 bits). Each call continues from the preceding `hash`; the initial value is 0. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Returns `hash` extended by the `size` bytes at `bytes`. */
uint64_t hash_add_bytes(uint64_t hash, const void *bytes, size_t size);
/* Returns `hash` extended by `string`, without its terminator. */
uint64_t hash_add_string(uint64_t hash, const char *string);
/* Returns `hash` as sixteen hexadecimal digits, interned. */
const char *hash_format_hex(uint64_t hash);
