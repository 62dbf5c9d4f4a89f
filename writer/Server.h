// The writer's main loop: it starts a service for each process that connects, publishes the adaptive
// clock's tick, and ends when nobody can need it any more.
#pragma once

#include "writer/Start.h"

namespace weft::writer {

[[noreturn]] void serve(const Settings &settings, int listener, std::uint32_t parent);

} // namespace weft::writer
