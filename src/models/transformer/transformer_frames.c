#include "models/transformer/transformer_frames.h"

#include "models/english/model/frame_component.h"

static Status prepare_frames(const ModelComponent *component, InputContext *context, JobSpec *spec, Error *err)
{
    return frame_component.prepare(component, context, spec, err);
}

static Status restore_frames(const ModelComponent *component, InputContext *context, const JobSpec *spec, Error *err)
{
    return frame_component.restore(component, context, spec, err);
}

static void append_frame_names(const Job *job, size_t pair_index, size_t argument_index, GString *text)
{
    const Array *names = job_get_shared_array(job, "framenet", "frames");
    size_t frame_count;
    const uint32_t *frame_indices = argument_lists_get_items(frame_component_get_frames(job->shared_data), pair_index,
                                                             argument_index, &frame_count);
    for (size_t i = 0; i < frame_count; i++)
        if (frame_indices[i] < names->row_count) /* not the placeholder of an argument without frames */
            g_string_append_printf(text, "%s%s", i ? " " : "", array_get_string(names, frame_indices[i]));
}

const ModelComponent transformer_frames_component = {
    .name = "frame", .prepare = prepare_frames, .restore = restore_frames, .append_frame_names = append_frame_names};
