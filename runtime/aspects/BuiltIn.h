// The aspects inside the runtime. Each starts as a loadable one does.
#pragma once

#include <weft/weft.h>

namespace weft {

using AspectInit = bool(weft_aspect *aspect, weft_error *error);

AspectInit initTrace;
AspectInit initControl;
AspectInit initLog;
AspectInit initProfile;
AspectInit initInject;
AspectInit initFaultPoints;

struct BuiltInAspect {
  const char *name;
  AspectInit *init;
};

inline constexpr BuiltInAspect BuiltInAspects[] = {
    {"trace", initTrace},     {"control", initControl}, {"log", initLog},
    {"profile", initProfile}, {"inject", initInject},   {"fault-points", initFaultPoints},
};

} // namespace weft
