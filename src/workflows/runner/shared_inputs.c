#include "workflows/runner/shared_inputs.h"

#include "core/schema/hdf5_paths.h"
#include "models/training/vector_pool.h"

/* Returns the id of the shared input that contains `array`, or the empty id. */
static ContentId get_input_id(const Array *array)
{
    if (!g_str_has_prefix(array->name, PATH_SHARED "/"))
        return (ContentId){};
    g_auto(GStrv) path_components = g_strsplit(array->name, "/", 3);
    return content_id_from_string(path_components[1]);
}

static bool is_lost(const SweepRun *run, ContentId id)
{
    return result_store_get_sweep(run->store)->metadata->keep_weights != KEEP_WEIGHTS_NONE &&
           result_store_find_lost_shared_weights(run->store, id);
}

bool shared_inputs_are_lost(const SweepRun *run)
{
    const ArrayMap *shared_data = run->sweep->context->shared_data;
    for (size_t i = 0; i < array_map_get_count(shared_data); i++)
        if (is_lost(run, get_input_id(array_map_get_array(shared_data, i))))
            return true;
    return false;
}

Status shared_inputs_save(SweepRun *run, Error *err)
{
    const ArrayMap *shared_data = run->sweep->context->shared_data;
    bool saves_absent_inputs = run->scheduled_jobs->len || result_store_has_damaged_shared_part(run->store);
    for (size_t i = 0; i < array_map_get_count(shared_data); i++) {
        ContentId id = get_input_id(array_map_get_array(shared_data, i));
        if (content_id_is_empty(id) ||
            !(result_store_has_shared(run->store, id) ? is_lost(run, id) : saves_absent_inputs))
            continue;
        g_autoptr(ArrayMap) arrays = array_map_new();
        array_map_link_prefix(arrays, "", shared_data, shared_array_get_path(id, ""));
        vector_pool_restore_stored_table(shared_data, id, arrays);
        TRY(result_store_save_shared(run->store, id, arrays, err));
    }
    return STATUS_OK;
}
