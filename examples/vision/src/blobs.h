#pragma once

#include "blobs.pb.h"
#include "picture.h"

namespace vision {

// The groups of lit pixels that share an edge, from the top down.
Blobs find_blobs(Picture mask);

}  // namespace vision
