#include "core/base/hash.h"

#include <glib.h>
#include <string.h>
#include <xxhash.h>

uint64_t hash_add_bytes(uint64_t hash, const void *bytes, size_t size)
{
    return XXH3_64bits_withSeed(bytes, size, hash);
}

uint64_t hash_add_string(uint64_t hash, const char *string)
{
    return hash_add_bytes(hash, string, strlen(string));
}
