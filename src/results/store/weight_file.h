/* Weight files: the large arrays of one job or shared item, as an HDF5 file in the directory RESULTS.weights. A weight
   file is written once, and is durable before the part file or results file that refers to it. */
#pragma once

#include "results/store/part_file.h"

constexpr size_t MIN_WEIGHT_FILE_BYTES = 256 << 10; /* smaller weights are stored in the results file */
constexpr char WEIGHT_FILE_GROUP[] = "/weights";    /* contains all arrays of a weight file */
/* Among the arrays of an item, this one stands for those in its weight file. It contains a WeightFile. */
constexpr char WEIGHT_FILE_ARRAY_NAME[] = "weight_file";

typedef struct WeightFile {
    uint64_t byte_count; /* of the file */
    uint64_t checksum;   /* of its arrays */
} WeightFile;

/* Each of these returns a string that the caller frees with g_free. */
char *weight_directory_get_path(const char *results_path);
/* Returns the directory in which an external program leaves the weights of the job `id`. */
char *weight_directory_get_output_path(const char *results_path, const char *id);
/* Returns the name of the weight file of the job or shared item `id`. */
char *weight_file_get_name(PartKind kind, const char *id);

/* Returns the prefix of the names of those arrays of an item that count as its weights. */
const char *weight_file_get_array_prefix(PartKind kind);
/* Returns the WeightFile that `arrays` refers to, or nullptr. */
const WeightFile *weight_file_find_reference(const ArrayMap *arrays);
void weight_file_put_reference(ArrayMap *arrays, WeightFile weight_file);

/* If the weights in `arrays` have at least MIN_WEIGHT_FILE_BYTES, writes them as the weight file of the item `id` of
   `results_path`, and replaces them in `arrays` by a reference. */
[[nodiscard]] Status weight_file_extract_arrays(const char *results_path, PartKind kind, const char *id,
                                                ArrayMap *arrays, Error *err);
/* Adds the weights in the file at `path` to `arrays`. Returns STATUS_BAD_INPUT if the file is missing, or its content
   differs from `expected`. */
[[nodiscard]] Status weight_file_read_arrays(const char *path, PartKind kind, WeightFile expected, ArrayMap *arrays,
                                             Error *err);
/* Returns whether the file at `path` is missing or shorter than `expected`. Does not read it. */
bool weight_file_is_lost(const char *path, WeightFile expected);
/* Makes the weight file or output directory `source_path` also the entry `name` in the weight directory of
   `results_path`, with hard links where that is possible and otherwise by copying. */
[[nodiscard]] Status weight_directory_link_entry(const char *results_path, const char *name, const char *source_path,
                                                 Error *err);
