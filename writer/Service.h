// Writes the trace of one process, from its Hello to its end.
#pragma once

#include "writer/Run.h"

namespace weft::writer {

// It returns once the process has ended or called exec, and its trace is finished.
void serveProcess(Run &run, platform::Descriptor socket);

} // namespace weft::writer
