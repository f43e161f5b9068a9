#include "engine/scheduler/shared_data.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

int shared_data_create_empty_file()
{
    return memfd_create("discosweep-data", MFD_CLOEXEC);
}

Status shared_data_set_storage_error(Error *err)
{
    int error_number = errno;
    return RUNTIME_ERROR(err, "cannot store the input data in memory on %s: %s; %s", g_get_host_name(),
                         g_strerror(error_number),
                         error_number == EFBIG ? "raise the limit on file size" : "request more memory");
}

Status shared_data_create_file(const ArrayMap *arrays, int *descriptor, Error *err)
{
    *descriptor = shared_data_create_empty_file();
    if (*descriptor < 0)
        return shared_data_set_storage_error(err);
    if (array_map_serialise(arrays, *descriptor))
        return STATUS_OK;
    Status status = shared_data_set_storage_error(err);
    close(*descriptor);
    return status;
}
