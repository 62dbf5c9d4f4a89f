// Gives times to the events at which the adaptive clock was not read.
#pragma once

#include "tools/reader/Chunk.h"

namespace weft::reader {

// Such events arrive with the time of the reading before them. Each leaves with a time between the
// readings around it. Only this chunk is consulted, so every view of a call agrees.
void estimateTimes(DecodedChunk &chunk);

} // namespace weft::reader
