/* The names that other tools use for the keys of a sweep file. */
#pragma once

/* Returns the key that the lower-case `name` usually means, such as "rate" for "lr", or nullptr. */
const char *key_synonyms_find_key(const char *name);
