/* The component `frame` of transformer+frame. It has the inputs of the built-in network's `frame`, but only writes the
   frame names to the pair tables. */
#pragma once

#include "models/training/model.h"

extern const ModelComponent transformer_frames_component;
