// Turns tracing on and off. The `trace` aspect, live control and the API all come here.
#pragma once

#include "common/support/Message.h"

#include <weft/weft.h>

namespace weft::tracing {

// Fixes the directory now, unless tracing has its options already.
bool configureByDefault(Message &error);

// As weft_trace_start. `flags` say what becomes of terms that match nothing. After a failure,
// tracing goes on as it was.
bool turnOn(const char *given, unsigned flags, Message &error);
void turnOff();
bool isOn();

// Adds one line, such as: tracing shop::* into /srv/shop.7.weft
void describeStatus(Message &status);

} // namespace weft::tracing
