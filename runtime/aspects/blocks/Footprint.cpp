#include "runtime/aspects/blocks/Footprint.h"

#include "runtime/aspects/blocks/LastingSites.h"
#include "runtime/capture/ProcessMemory.h"

namespace weft {
namespace {

// Clearing larger tables would slow a small block down.
constexpr std::size_t MostReusedEntries = 4096;

std::uintptr_t selfOf(Frame &frame, std::uint32_t offset) {
  return *reinterpret_cast<const std::uintptr_t *>(frame.values() + offset);
}

std::uintptr_t keyOf(const Site &site) { return stateOf(site).id; }

} // namespace

void FootprintBuilder::begin(const void *closure) {
  closure_ = reinterpret_cast<std::uintptr_t>(closure);
  sites_.clear();
  symbols_.clear();
  functions_.clear();
  functionOfMethod_.clear();
  table_.clear();
  objects_.clear();
  methods_.clear();
}

bool FootprintBuilder::failed() const {
  return failed_ || functions_.failed() || functionOfMethod_.failed() || table_.failed() ||
         objects_.failed() || methods_.failed();
}

bool FootprintBuilder::isWorthReusing() const {
  return !failed() && sites_.capacity() + table_.capacity() <= MostReusedEntries;
}

// Copies of one external function in several binaries are one function to the user.
std::uint32_t FootprintBuilder::functionFor(const Site &site) {
  const auto next = static_cast<std::uint32_t>(functions_.size());
  if (!(site.flags & LocalSymbol)) {
    const std::string_view symbol = site.facts().symbol;
    const std::uint64_t hash =
        format::checksum({reinterpret_cast<const std::uint8_t *>(symbol.data()), symbol.size()});
    const std::uint32_t *const same = symbols_.find(hash, symbol.size());
    if (same && weft_function_symbol(functions_[*same].function) == symbol)
      return *same;
    failed_ |= !symbols_.set(hash, symbol.size(), next);
  }
  functions_.push({functionOf(site), 0});
  return next;
}

const FootprintBuilder::Known *FootprintBuilder::learn(const Site &site) {
  const Site *const lasting = lastingSite(site);
  failed_ |= !lasting;
  if (failed_)
    return nullptr;
  Known known{.function = functionFor(*lasting), .method = NoMethod};
  const FunctionFacts facts = site.facts();
  if (const Signature signature(facts.signature); signature.hasThis()) {
    known.selfOffset = signature.self().offset;
    known.isCallOperator = std::strstr(facts.name, "::operator()") != nullptr;
    known.method =
        table_.addMethod(facts.name, facts.classes, signature.type(signature.self().type));
    functionOfMethod_.push(known.function);
  }
  failed_ |= failed() || !sites_.set(keyOf(site), 0, known);
  return failed_ ? nullptr : sites_.find(keyOf(site), 0);
}

void FootprintBuilder::enter(Frame &frame) {
  const Known *known = sites_.find(keyOf(*frame.site), 0);
  if (failed_ || (!known && !(known = learn(*frame.site))))
    return;
  const std::uintptr_t self = known->method == NoMethod ? 0 : selfOf(frame, known->selfOffset);
  if (known->isCallOperator && self == closure_)
    return;
  ++functions_[known->function].calls;
  if (self != 0)
    table_.enter(known->method, self, 0, [&] {
      platform::ProcessMemory memory;
      MemoryReader reader(memory);
      reader.constants = platform::constantsOfBinaryAt(frame.site->facts().symbol);
      return self - reader.distanceFromCompleteObject(self);
    });
}

void FootprintBuilder::leave(Frame &frame) {
  const Known *const known = sites_.find(keyOf(*frame.site), 0);
  if (known && known->method != NoMethod && table_.changesLifetime(known->method))
    table_.leave(known->method, selfOf(frame, known->selfOffset), 0, frame.ending == WEFT_RETURNED);
}

bool FootprintBuilder::finish(weft_footprint &footprint) {
  table_.finish();
  for (weft_reached &reached : functions_)
    reached.function = functionOf(*currentSite(&siteOf(reached.function)));
  for (const ObjectTable::Object &object : table_.objects())
    for (const ObjectTable::Use &use : table_.usesOf(object))
      methods_.push({functions_[functionOfMethod_[use.method]].function, use.calls});
  if (failed())
    return false;
  const weft_reached *methods = methods_.data();
  for (const ObjectTable::Object &object : table_.objects()) {
    objects_.push({reinterpret_cast<const void *>(object.address),
                   weft_function_class(functions_[functionOfMethod_[object.method]].function),
                   methods, object.useCount, object.calls, object.constructed, object.destroyed});
    methods += object.useCount;
  }
  const auto isClosure = [](const weft_reached &function) { return function.calls == 0; };
  functions_.eraseIf(isClosure);
  footprint = {functions_.data(), functions_.size(), objects_.data(), objects_.size()};
  return !failed();
}

} // namespace weft
