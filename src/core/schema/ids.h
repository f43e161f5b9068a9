/* Identifiers: 64-bit hashes in hexadecimal. They are passed by value, and `text` is their key in a GHashTable created
   with g_str_hash and g_str_equal (intern it if the record may be freed first). A zero-initialised id is empty. */
#pragma once

#include <stddef.h>
#include <stdint.h>

constexpr size_t ID_LENGTH = 16;

/* Identifies a job by its settings, the content of its inputs and its model's revision. */
typedef struct JobId {
    char text[ID_LENGTH + 1];
} JobId;

/* Identifies other content: an input, a dataset, a shared artifact or a configuration. */
typedef struct ContentId {
    char text[ID_LENGTH + 1];
} ContentId;

JobId job_id_from_hash(uint64_t hash);
ContentId content_id_from_hash(uint64_t hash);
/* These return the empty id if `text` is longer than ID_LENGTH. */
JobId job_id_from_string(const char *text);
ContentId content_id_from_string(const char *text);

bool job_id_is_equal(JobId a, JobId b);
bool content_id_is_equal(ContentId a, ContentId b);
bool content_id_is_empty(ContentId id);
/* Returns the hash that `id` was made from. */
uint64_t content_id_to_hash(ContentId id);
