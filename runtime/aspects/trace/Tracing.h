// Turns tracing on and off. The `trace` aspect, live control and the API all come here.
#pragma once

#include "common/support/Message.h"

#include <weft/weft.h>

namespace weft::tracing {

// Takes the options of a `trace` aspect, for when tracing is turned on. They are fixed from then.
bool configure(const weft_aspect &aspect, Message &error);

// Traces what the pointcut selects from now on, or with null, what was selected last. `flags` say
// what becomes of terms that match nothing. After a failure, tracing goes on as it was.
bool turnOn(const char *pointcut, unsigned flags, Message &error);
void turnOff();
bool isOn();

// Adds one line, such as: tracing shop::* into /srv/shop.7.weft
void describeStatus(Message &status);

} // namespace weft::tracing
