// The `fault-points` aspect, the first run of `weft sweep`: it lists the calls that `inject` could
// fail, and how. common/abi/FaultPoints.h has its output.
#include "common/abi/FaultPoints.h"

#include "common/format/Format.h"
#include "common/pointcut/AspectOptions.h"
#include "common/pointcut/LibraryFunctions.h"
#include "common/support/PairMap.h"
#include "runtime/advice/Attach.h"
#include "runtime/aspects/BuiltIn.h"
#include "runtime/aspects/Output.h"
#include "runtime/aspects/inject/Allocations.h"
#include "runtime/aspects/inject/CallPath.h"
#include "runtime/aspects/inject/ResultObject.h"
#include "runtime/capture/Description.h"
#include "runtime/platform/Clock.h"
#include "runtime/platform/Loader.h"
#include "runtime/support/ByFunction.h"
#include "runtime/support/Fork.h"
#include "runtime/support/PublicError.h"
#include "runtime/support/RuntimeScope.h"

#include <cinttypes>

namespace weft {
namespace {

constexpr const char *Keys[] = {"under", "each", "with", "to", nullptr};

// How `inject` selects and fails one function.
struct Fault {
  const char *term;
  const char *options; // null if it has no known way to fail
  bool allocates;
};

struct Survey {
  const char *pointcut;
  const char *givenOptions;
  bool listsEachCall;
  Output output;
  const Slot *slot;
  ByFunction<const Fault> faults;
  std::uint64_t startNs; // tells this process from others, even across exec
  bool seesAllocations;
  std::atomic<std::uint64_t> unreached;

  Mutex mutex; // guards the rest
  PairMap<std::uint64_t> callsByTerm;
  PairMap<bool> paths;
};

constinit Survey *survey;
// How many selected allocation functions this thread is in.
WEFT_THREAD_LOCAL unsigned reachedDepth;

// By the conventions of C and of the standard library.
const char *failureByResult(const Site &site) {
  const Value &result = describe(site).result;
  const ValueType &type = result.shape;
  const char *options = nullptr;
  if (type.kind == TypeKind::Bool)
    options = "return=false";
  else if (type.kind == TypeKind::Signed)
    options = "return=-1";
  else if (type.kind == TypeKind::Pointer || type.kind == TypeKind::CString ||
           type.kind == TypeKind::Owner)
    options = "return=null";
  else if (type.kind == TypeKind::Optional)
    options = "return=nullopt";
  else if (type.spelling == "std::error_code" ||
           (type.kind == TypeKind::Variant && type.details[2] != 0))
    options = "return=EIO";
  const ResultText *const text =
      options ? ResultText::parse(std::strchr(options, '=') + 1, nullptr) : nullptr;
  return text && checkResult(*text, site, nullptr) ? options : nullptr;
}

bool hasWovenNamesake(const FunctionFacts &function) {
  for (const Binary &binary : loadedBinaries())
    for (const Site &site : binary.sites)
      if (!(site.flags & InSystemHeader) && std::strcmp(site.facts().name, function.name) == 0)
        return true;
  return false;
}

// It must select just the sites whose calls are counted under it here.
const char *termFor(const Site &site, bool isInLibrary) {
  const FunctionFacts facts = site.facts();
  Array<char> term;
  if (!isInLibrary) {
    appendTermFor(facts, term);
  } else {
    term.append(std::string_view(facts.name));
    if (std::string_view(facts.symbol).starts_with("_Z"))
      term.append(std::string_view(facts.parameters));
    if (facts.is(InSystemHeader) && hasWovenNamesake(facts))
      term.append(std::string_view("&system"));
  }
  if (std::strstr(survey->pointcut, "binary:") || std::strstr(survey->pointcut, "program")) {
    term.append(std::string_view("&binary:"));
    appendQuoted(findBinary(site)->path, term);
  }
  return term.failed() ? nullptr : keepText({term.data(), term.size()});
}

void countAllocation() {
  const Slot *const slot = survey->slot;
  if (reachedDepth != 0 || thisThread.insideRuntime() || !slot)
    return;
  if (!slot->under || (thisThread.marks && thisThread.marks->marks[slot->index].under != 0))
    ++survey->unreached;
}

weft_verdict vet(const weft_function *function, void * /*unused*/, weft_error *error) {
  const Site &site = siteOf(function);
  const LibraryFunctions *const known = findInLibraries(site.facts());
  if (known && !known->failure && !survey->givenOptions)
    return WEFT_PASS_OVER;
  const char *const options = survey->givenOptions ? survey->givenOptions
                              : known              ? known->failure
                                                   : failureByResult(site);
  const Fault *const fault =
      create<Fault>(termFor(site, known), options, known && known->group == LibraryGroup::Alloc);
  if (!fault || !fault->term || !survey->faults.add(stateOf(site).id, fault)) {
    weft_fail(error, "out of memory");
    return WEFT_REFUSE;
  }
  if (fault->allocates)
    survey->seesAllocations = watchAllocations(countAllocation);
  return WEFT_ACCEPT;
}

class Record {
public:
  explicit Record(const char *tag) { add(tag); }
  ~Record() { survey->output.write(text_.span()); }

  Record &add(std::string_view text) {
    text_.append(text);
    text_.push('\0');
    return *this;
  }
  Record &add(std::uint64_t number) {
    appendFormatted(text_, "%" PRIu64, number);
    return add("");
  }

private:
  Array<char> text_;
};

void writePoint(const Site &site, const Fault &fault, std::uint64_t number, const CallPath &path) {
  const FunctionFacts from = path.caller.site ? path.caller.site->facts() : FunctionFacts{};
  Record record(fault_points::Point);
  record.add(site.facts().name).add(fault.term).add(fault.options).add(number);
  record.add(survey->startNs).add(path.hash());
  record.add(from.name).add(from.symbol).add(from.file).add(from.line);
  record.add(path.addresses.size()).add(path.insideCaller);
  for (const std::uintptr_t address : path.addresses) {
    const char *const binary = platform::pathOfBinaryAt(reinterpret_cast<const void *>(address));
    record.add(!binary ? "" : *binary ? binary : programPath()).add(linkedAddress(address));
  }
}

void enter(weft_call *call, void * /*unused*/) {
  const Frame &frame = frameOf(call);
  const Fault &fault = *survey->faults.find(stateOf(*frame.site).id);
  reachedDepth += fault.allocates;
  const RuntimeScope scope;
  const std::uint64_t term = hashOfBytes(fault.term, std::strlen(fault.term));
  const CallPath path(frame);
  const std::uint64_t route =
      hashOfBytes(path.addresses.data(), path.addresses.span().size_bytes());
  const std::uint64_t ends = term + reinterpret_cast<std::uintptr_t>(path.caller.site);

  const Lock lock(survey->mutex);
  const std::uint64_t *const earlier = survey->callsByTerm.find(term, 0);
  const std::uint64_t number = earlier ? *earlier + 1 : 1;
  survey->callsByTerm.set(term, 0, number);
  if (!fault.options && number == 1)
    Record(fault_points::Infallible).add(frame.site->facts().name);
  if (fault.options && (survey->listsEachCall || !survey->paths.find(route, ends))) {
    survey->paths.set(route, ends, true);
    writePoint(*frame.site, fault, number, path);
  }
}

// A child lists its paths anew, so that the sweep knows that it makes calls too.
void startProcess() {
  survey->startNs = platform::monotonicNs();
  survey->unreached = 0;
  abandon(survey->paths);
}

void leave(weft_call *call, void * /*unused*/) {
  reachedDepth -= survey->faults.find(stateOf(*frameOf(call).site).id)->allocates;
}

void reportUnreached(void * /*unused*/) {
  const RuntimeScope scope;
  if (survey->seesAllocations)
    Record(fault_points::Unreached).add(survey->unreached);
}

} // namespace

bool initFaultPoints(weft_aspect *aspect, weft_error *error) {
  if (!weft_aspect_allow(aspect, Keys, error))
    return false;
  if (survey || !*aspect->pointcut || !weft_aspect_option(aspect, "to"))
    return weft_fail(error, "it is the first run of `weft sweep`; use that command");
  const weft_option *const each = weft_aspect_option(aspect, "each");
  const weft_option *const with = weft_aspect_option(aspect, "with");
  survey = create<Survey>(aspect->pointcut, with ? with->value : nullptr,
                          each && std::strcmp(each->value, "call") == 0);
  if (!survey)
    return weft_fail(error, "out of memory");
  if (!survey->output.open(*aspect, error))
    return false;
  Message message;
  survey->slot = attach(
      {.pointcut = aspect->pointcut,
       .before = enter,
       .after = leave,
       .flags = WEFT_REPORT_UNMATCHED | WEFT_REENTRANT | WEFT_NEEDS_VALUES | WEFT_NEEDS_CALLER,
       .under = weft_aspect_pointcut(aspect, "under"),
       .vet = vet},
      {}, message);
  startProcess();
  afterEveryFork(startProcess);
  aspect->shutdown = reportUnreached;
  return survey->slot ? deepenMain(error) : failWith(error, message);
}

} // namespace weft
