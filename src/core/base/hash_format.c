/* Separate from hash.c, on which string interning depends. */
#include <inttypes.h>
#include <stdio.h>

#include "core/base/hash.h"
#include "core/base/string_util.h"

const char *hash_format_hex(uint64_t hash)
{
    char digits[17];
    snprintf(digits, sizeof digits, "%016" PRIx64, hash);
    return string_intern(digits);
}
