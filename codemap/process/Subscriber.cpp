#include "codemap/process/Subscriber.h"

#include "common/support/Message.h"

#include <cstdio>

#include <unistd.h>

namespace weft::codemap {

void Subscriber::sendLoad(LoadedBinary &binary) {
  if (listener_.binary_loaded)
    listener_.binary_loaded(&binary.described(), listener_.context);
  if (!listener_.region_loaded && !listener_.region_unloaded)
    return;
  // Even for unloads alone the file is read now, since it may be gone by then.
  const std::vector<const Region *> regions = binary.outermost();
  sendProblems(&binary.described(), binary.problems());
  for (const Region *region : regions)
    if (listener_.region_loaded)
      sendRegion(binary, *region, nullptr, true);
}

void Subscriber::sendUnload(LoadedBinary &binary) {
  if (listener_.region_unloaded)
    for (const Region *region : binary.outermost())
      sendRegion(binary, *region, nullptr, false);
  if (listener_.binary_unloaded)
    listener_.binary_unloaded(&binary.described(), listener_.context);
}

void Subscriber::sendProblems(const weft_code_binary *binary, const Problems &problems) {
  if (listener_.problem && !problems.summary().empty())
    listener_.problem(binary, problems.summary().c_str(), listener_.context);
  else if (!problems.fault.empty())
    dprintf(STDERR_FILENO, "weft: %s\n", Message().addText(problems.fault).text());
}

void Subscriber::sendRegion(LoadedBinary &binary, const Region &region,
                            const weft_code_region *parent, bool isLoad) {
  std::vector<weft_code_line> lines;
  weft_code_region event = binary.describe(region, lines);
  event.inlined_into = parent;
  if (isLoad && listener_.region_loaded)
    listener_.region_loaded(&event, listener_.context);
  for (const Region &inner : region.inlined)
    sendRegion(binary, inner, &event, isLoad);
  if (!isLoad && listener_.region_unloaded)
    listener_.region_unloaded(&event, listener_.context);
}

} // namespace weft::codemap
