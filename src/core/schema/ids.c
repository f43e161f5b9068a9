#include "core/schema/ids.h"

#include <glib.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

ContentId content_id_from_hash(uint64_t hash)
{
    ContentId id;
    snprintf(id.text, sizeof id.text, "%016" PRIx64, hash);
    return id;
}

ContentId content_id_from_string(const char *text)
{
    ContentId id = {};
    if (strlen(text) <= ID_LENGTH)
        g_strlcpy(id.text, text, sizeof id.text);
    return id;
}

static JobId convert_to_job_id(ContentId content_id)
{
    JobId id;
    memcpy(id.text, content_id.text, sizeof id.text);
    return id;
}

JobId job_id_from_hash(uint64_t hash)
{
    return convert_to_job_id(content_id_from_hash(hash));
}

JobId job_id_from_string(const char *text)
{
    return convert_to_job_id(content_id_from_string(text));
}

bool job_id_is_equal(JobId a, JobId b)
{
    return g_str_equal(a.text, b.text);
}

bool content_id_is_equal(ContentId a, ContentId b)
{
    return g_str_equal(a.text, b.text);
}

bool content_id_is_empty(ContentId id)
{
    return !id.text[0];
}

uint64_t content_id_to_hash(ContentId id)
{
    return g_ascii_strtoull(id.text, nullptr, 16);
}
