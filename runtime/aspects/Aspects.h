// Starts the aspects that the WEFT variable names, and stops them.
#pragma once

#include "common/support/Message.h"

#include <weft/weft.h>

namespace weft {

// `refuse` gets the reason for each one that cannot start. If it returns, the others are started.
void startAspects(const char *setting, void (*refuse)(Message &));
// The last to start is the first to stop.
void shutDownAspects();
// Those in libraries must stop sooner, while their static objects are alive.
void shutDownLoadedAspects();

// Null, with the reason, if the options do not parse. The result is never freed.
weft_aspect *newAspect(std::string_view name, std::string_view options, Message &error);

} // namespace weft
