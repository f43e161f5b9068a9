/* Implements discosweep_status and discosweep_status_jobs. */
#include "discosweep/manage.h"
#include "discosweep/results.h"
#include "workflows/status/status_summary.h"

Status discosweep_status(const char *path, FILE *out, Error *err)
{
    return status_summary_write(path, false, out, err);
}

Status discosweep_status_jobs(const char *path, FILE *out, Error *err)
{
    return status_summary_write(path, true, out, err);
}
