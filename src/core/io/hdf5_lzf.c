#include "core/io/hdf5_lzf.h"

#if __has_include(<liblzf/lzf.h>)
#include <liblzf/lzf.h>
#else
#include <lzf.h>
#endif

#include "core/io/hdf5_library.h"

constexpr H5Z_filter_t LZF_FILTER_ID = 32'000;
constexpr size_t CHUNK_SIZE_PARAMETER = 2; /* h5py's parameters are two versions and the uncompressed size in bytes */

/* An H5Z_func_t: replaces `*buffer` and returns the size of its contents, or returns 0. */
static size_t decompress_chunk(unsigned flags, size_t parameter_count, const unsigned parameters[], size_t byte_count,
                               size_t *buffer_size, void **buffer)
{
    if (!(flags & H5Z_FLAG_REVERSE) || parameter_count <= CHUNK_SIZE_PARAMETER || !byte_count)
        return 0;
    unsigned capacity = parameters[CHUNK_SIZE_PARAMETER];
    void *output = H5allocate_memory(capacity, true);
    size_t output_size = output ? lzf_decompress(*buffer, (unsigned)byte_count, output, capacity) : 0;
    if (!output_size) {
        H5free_memory(output);
        return 0;
    }
    H5free_memory(*buffer);
    *buffer = output;
    *buffer_size = capacity;
    return output_size;
}

void hdf5_lzf_register_filter()
{
    static const H5Z_class2_t FILTER = {.version = H5Z_CLASS_T_VERS,
                                        .id = LZF_FILTER_ID,
                                        .decoder_present = true,
                                        .name = "lzf",
                                        .filter = decompress_chunk};
    if (H5Zfilter_avail(LZF_FILTER_ID) <= 0)
        H5Zregister(&FILTER);
}
