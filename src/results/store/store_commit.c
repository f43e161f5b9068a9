#include "results/store/store_commit.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/files.h"
#include "results/store/user_data.h"

/* Returns whether a quarter of the file is space that earlier commits have freed. */
static bool is_fragmented(const StoreFile *file)
{
    constexpr uint64_t MIN_UNUSED_BYTES = 1 << 20;
    struct stat file_status;
    return stat(file->path, &file_status) == 0 &&
           file->unused_byte_count > MAX(MIN_UNUSED_BYTES, (uint64_t)file_status.st_size / 4);
}

Status store_commit_start(StoreFile *target, StoreFile *original, bool is_self_contained, bool must_shrink,
                          StoreCommit **commit, Error *err)
{
    g_autoptr(StoreCommit) new_commit = g_new(StoreCommit, 1);
    *new_commit = (StoreCommit){.target = target,
                                .is_self_contained = is_self_contained,
                                .weight_files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                                .created_paths = g_ptr_array_new_with_free_func(g_free)};
    for (size_t kind = 0; kind < ARRAY_KIND_COUNT; kind++)
        new_commit->staged_ids[kind] = g_hash_table_new(g_str_hash, g_str_equal);

    if (original) /* discards the metadata that was cached before any change by another program */
        store_file_close(original);
    const Hdf5Group *root = original ? store_file_open_root(original) : nullptr;
    bool is_copy = root && original == target && !is_self_contained && target->linked_weight_directory &&
                   !target->must_compact && !is_fragmented(target);
    if (root && !is_copy && !user_data_is_copyable(root)) {
        is_copy = original == target || !must_shrink;
        if (!is_copy)
            log_notice("The objects that were added to %s are not copied, since that would also copy its weights.",
                       original->path);
        root = is_copy ? root : nullptr;
    }
    TRY(staging_file_create(target, root ? original : nullptr, is_copy, &new_commit->staging_file, err));
    *commit = g_steal_pointer(&new_commit);
    return STATUS_OK;
}

void store_commit_free(StoreCommit *commit)
{
    if (!commit)
        return;
    staging_file_free(commit->staging_file);
    for (size_t i = 0; i < commit->created_paths->len; i++)
        directory_remove_tree(commit->created_paths->pdata[i]);
    if (commit->created_paths->len)
        rmdir(commit->target->weight_directory);
    for (size_t kind = 0; kind < ARRAY_KIND_COUNT; kind++)
        g_hash_table_unref(commit->staged_ids[kind]);
    g_hash_table_unref(commit->weight_files);
    g_ptr_array_unref(commit->created_paths);
    g_free(commit);
}

/* `weight_file` may be nullptr. */
static void mark_staged(StoreCommit *commit, ArrayLocation location, const WeightFile *weight_file)
{
    g_hash_table_add(commit->staged_ids[location.kind], (void *)string_intern(location.id));
    g_autofree char *name = weight_file_get_name(location.kind, location.id);
    if (weight_file)
        g_hash_table_insert(commit->weight_files, g_steal_pointer(&name), g_memdup2(weight_file, sizeof *weight_file));
    else
        g_hash_table_remove(commit->weight_files, name);
}

bool store_commit_reuse_item(StoreCommit *commit, ArrayLocation location)
{
    const StoreFile *file = location.file;
    if (file != commit->target || !staging_file_has_copied_item(commit->staging_file, file, location.kind, location.id))
        return false;
    const WeightFile *weight_file = store_file_find_weight_file(file, location.kind, location.id);
    bool has_current_links = !file->linked_weight_directory || store_file_has_current_links(file);
    if (!has_current_links || (weight_file && commit->is_self_contained))
        return false;
    mark_staged(commit, location, weight_file);
    return true;
}

/* Call it before writing the entry `name` of the target's weight directory. */
static void record_created_entry(StoreCommit *commit, const char *name)
{
    g_autofree char *path = g_build_filename(commit->target->weight_directory, name, nullptr);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        g_ptr_array_add(commit->created_paths, g_steal_pointer(&path));
}

/* Links the entry `name` of the weight directory of `source` into that of the target. Does nothing if it is missing. */
static Status adopt_entry(StoreCommit *commit, const StoreFile *source, const char *name, Error *err)
{
    g_autofree char *source_path = store_file_locate_weights(source, name);
    g_autofree char *path = g_build_filename(commit->target->weight_directory, name, nullptr);
    if (strcmp(source_path, path) == 0 || !g_file_test(source_path, G_FILE_TEST_EXISTS))
        return STATUS_OK;
    record_created_entry(commit, name);
    return weight_directory_link_entry(commit->target->path, name, source_path, err);
}

/* The target keeps its own reference to an unreadable weight file, so that the file can be put back or restored. */
static void embed_weights(const StoreCommit *commit, ArrayLocation location, ArrayMap *arrays, bool *has_weights)
{
    Error read_error;
    if (array_location_resolve_weights(location, arrays, &read_error) == STATUS_OK)
        return;
    log_notice("%s. %s does not contain these weights.", read_error.message, commit->target->path);
    *has_weights = location.file == commit->target;
    if (!*has_weights)
        array_map_remove_prefix(arrays, WEIGHT_FILE_ARRAY_NAME);
}

/* Gives the weights in `arrays` the form that the commit requires: the arrays, or a reference to a weight file in the
   target's directory. */
static Status convert_weights(StoreCommit *commit, ArrayLocation location, bool is_copied, ArrayMap *arrays,
                              bool *has_weights, Error *err)
{
    g_autofree char *name = weight_file_get_name(location.kind, location.id);
    const WeightFile *weight_file = weight_file_find_reference(arrays);
    if (weight_file && commit->is_self_contained) {
        embed_weights(commit, location, arrays, has_weights);
        return STATUS_OK;
    }
    if (weight_file && location.file != commit->target) {
        g_autofree char *path = store_file_locate_weights(location.file, name);
        if (weight_file_is_lost(path, *weight_file))
            log_notice("%s is missing or truncated; \"discosweep run\" restores it.", path);
    }
    if (weight_file)
        return adopt_entry(commit, location.file, name, err);
    if (!array_map_has_prefix(arrays, weight_file_get_array_prefix(location.kind)))
        return adopt_entry(commit, location.file, location.id, err); /* a program's output directory */
    if (commit->is_self_contained || is_copied)
        return STATUS_OK;
    bool is_new_file = !store_file_find_weight_file(commit->target, location.kind, location.id);
    TRY(weight_file_extract_arrays(commit->target->path, location.kind, location.id, arrays, err));
    if (is_new_file && weight_file_find_reference(arrays))
        g_ptr_array_add(commit->created_paths, g_build_filename(commit->target->weight_directory, name, nullptr));
    return STATUS_OK;
}

Status store_commit_stage_item(StoreCommit *commit, ArrayLocation location, ArrayMap *arrays, bool *has_weights,
                               Error *err)
{
    bool is_copied = staging_file_has_copied_item(commit->staging_file, location.file, location.kind, location.id);
    bool had_weight_file = weight_file_find_reference(arrays) != nullptr;
    if (*has_weights)
        TRY(convert_weights(commit, location, is_copied, arrays, has_weights, err));
    if (location.kind == PART_SHARED && !*has_weights)
        return STATUS_OK;
    const WeightFile *weight_file = weight_file_find_reference(arrays);
    mark_staged(commit, location, weight_file);
    if (!is_copied)
        return staging_file_write_item(commit->staging_file, location.kind, location.id, arrays, err);
    if (*has_weights && !had_weight_file)
        return STATUS_OK;

    /* Only the weights have changed. The other arrays stay, with any attributes. */
    const char *prefix = weight_file_get_array_prefix(location.kind);
    g_autoptr(ArrayMap) weights = array_map_new();
    array_map_link_prefix(weights, prefix, arrays, prefix);
    if (weight_file)
        weight_file_put_reference(weights, *weight_file);
    return staging_file_write_item(commit->staging_file, location.kind, location.id, weights, err);
}
