// The `control` aspect: lets the same user steer tracing from outside, by `weft ctl` or a signal.
#pragma once

namespace weft {

// The first pthread_cancel puts the C library's handler in the place of the aspect's.
void reclaimControlSignal();

} // namespace weft
