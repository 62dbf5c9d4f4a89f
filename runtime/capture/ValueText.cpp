#include "runtime/capture/ValueText.h"

#include "common/pointcut/Syntax.h"
#include "common/values/Render.h"
#include "runtime/capture/Capture.h"
#include "runtime/capture/Formatters.h"
#include "runtime/capture/ProcessMemory.h"
#include "runtime/support/RuntimeScope.h"

namespace weft {

bool appendValueText(Frame &frame, std::size_t slot, Array<char> &out) {
  constexpr std::size_t PayloadBytes = 2048;
  const RuntimeScope scope;
  const FunctionFacts facts = frame.site->facts();
  std::string_view types = facts.signature;
  std::string_view slots = syntax::takeEntry(types);
  for (; slot > 0; --slot)
    slots = syntax::slice(slots, slots.find('\t') + 1);

  // A signature with that slot as its result captures nothing else.
  Array<char> signature;
  signature.append(syntax::slice(slots, 0, slots.find('\t')));
  signature.push('\n');
  signature.append(types);
  ValuePlan plan;
  Array<std::uint8_t> payload;
  if (signature.failed() || !plan.compile({signature.data(), signature.size()}) ||
      !payload.resize(PayloadBytes))
    return false;
  platform::ProcessMemory memory;
  const CaptureContext context{.memory = memory,
                               .format = anyFormatters() ? runFormatter : nullptr,
                               .constants = platform::constantsOfBinaryAt(facts.symbol)};
  payload.resize(captureValues(plan, Moment::Return, frame.values(), context, payload.span()));
  renderValues(plan, Moment::Return, payload.span(), ValueStyle::Text, out);
  return !out.failed();
}

} // namespace weft
