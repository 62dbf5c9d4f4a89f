// A hook that a signal interrupts has reserved its slot but not filled it, which leaves a hole. The
// handler may go on to fill that buffer and more before the hook resumes, or it may jump away.
#pragma once

#include "common/format/RawEvent.h"

namespace weft::format {

bool hasHole(const RawBuffer &full);

// Whether a hook may still write to the first of a thread's consecutive full buffers.
bool mayStillBeWritten(std::span<RawBuffer *const> buffers);

} // namespace weft::format
