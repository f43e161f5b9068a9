/* One results file with its part and weight directories, from which a store reads arrays. A store has several during a
 * merge. */
#pragma once

#include <sys/types.h>

#include "core/io/hdf5_file.h"
#include "results/store/weight_file.h"

/* PART_JOB and PART_SHARED have arrays, and index the tables of this size. */
constexpr size_t ARRAY_KIND_COUNT = PART_SHARED + 1;

/* The table of weight files, and the root attributes that describe how a file is stored. */
#define PATH_WEIGHT_FILES "weight_files"
constexpr char WEIGHT_DIRECTORY_ATTRIBUTE[] = "weight_directory";
constexpr char UNUSED_BYTES_ATTRIBUTE[] = "unused_bytes";

typedef struct StoreFile {
    char *path, *part_directory, *weight_directory;
    /* The directory that the file's external links specify, or nullptr if it is self-contained. It differs from
       `weight_directory` if the file has been renamed. */
    char *linked_weight_directory;
    Hdf5File *hdf5_file;                    /* nullptr while it is closed */
    ino_t inode;                            /* of `path` when its tables were read; 0 if it did not exist */
    bool has_tables;                        /* the HDF5 file exists */
    bool must_compact;                      /* the next commit does not start from a byte copy, if it can avoid that */
    uint64_t unused_byte_count;             /* the space that earlier commits have freed in the HDF5 file */
    GHashTable *part_ids[ARRAY_KIND_COUNT]; /* sets of interned ids: the items that have a part file */
    /* From a file name to its WeightFile. That of a registered part file is added when the part file is read. */
    GHashTable *weight_files;
} StoreFile;

/* Returns a closed StoreFile with a copy of `path`. */
StoreFile *store_file_new(const char *path);
void store_file_free(StoreFile *file);

/* Opens the HDF5 file if it is closed. Returns its root group, or nullptr if it cannot be opened. */
Hdf5Group *store_file_open_root(StoreFile *file);
/* Closes the HDF5 file if it is open. */
void store_file_close(StoreFile *file);
/* Returns the total size of the HDF5 file and the part files. */
uint64_t store_file_get_byte_count(const StoreFile *file);
/* Returns the root attributes of the open file, and sets the members of `file` that they specify. The caller frees the
   result. */
Row *store_file_read_attributes(StoreFile *file);
/* Returns whether the file's external links specify its own weight directory. */
bool store_file_has_current_links(const StoreFile *file);
/* Returns whether another program, such as h5py, has the file open for writing and holds HDF5's lock. */
bool store_file_is_open_for_writing(const StoreFile *file);

/* Returns the weight file of the job or shared item `id`, or nullptr if it has none. */
const WeightFile *store_file_find_weight_file(const StoreFile *file, PartKind kind, const char *id);
/* Records `weight_file`, which may be nullptr for none, as that of the job or shared item `id`. */
void store_file_set_weight_file(StoreFile *file, PartKind kind, const char *id, const WeightFile *weight_file);
/* Returns the path of the entry `name` in the weight directory or, if it exists only there, in the linked one. The
   caller frees it with g_free. */
char *store_file_locate_weights(const StoreFile *file, const char *name);
/* Deletes the weight file and the output directory of the job `id`, if they exist. */
void store_file_remove_job_weights(StoreFile *file, const char *id);
/* Validates the table /weight_files in `tables`, and adds those of its rows that `file` does not have. */
[[nodiscard]] Status store_file_load_weight_table(StoreFile *file, ArrayMap *tables, Error *err);
/* Adds `weight_files`, as in a StoreFile, to `tables` as that table, unless it is empty. */
void weight_files_write_table(GHashTable *weight_files, ArrayMap *tables);

/* Sets `err` to report that `hdf5_path` ("" for the root) cannot be read from `file`. Returns STATUS_BAD_INPUT. */
[[nodiscard]] Status store_file_set_read_error(const StoreFile *file, const char *hdf5_path, Error *err);
/* Returns `status`. If it is an error of a validation function, adds `path` and a remedy to its message. */
[[nodiscard]] Status store_file_annotate_validation_error(const char *path, Status status, Error *err);
