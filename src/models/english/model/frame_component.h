/* The model component `frame`, and the TransE embeddings that its jobs share.

   The results file stores FrameNet under the job's framenet_id, as frames, relations and triples, and the embeddings
   under its transe_id, as frame_vectors and relation_vectors. */
#pragma once

#include "models/english/framenet/framenet.h"
#include "models/english/model/argument_lists.h"
#include "models/training/model.h"

extern const ModelComponent frame_component;

/* Returns each argument's frames from the `shared_data` that the component's prepare or restore function filled. */
ArgumentLists frame_component_get_frames(const ArrayMap *shared_data);

/* Returns the id of those frame lists. For the training corpus it equals the frames_id of its jobs. */
ContentId frame_component_compute_frames_id(const ArrayMap *shared_data);

/* Sets *framenet to the FrameNet release that the job `spec` used, from its arrays in context->shared_data.
   The caller frees it. Returns an input error if the arrays are missing or invalid. */
[[nodiscard]] Status frame_component_load_framenet(InputContext *context, const JobSpec *spec, FrameNet **framenet,
                                                   Error *err);
