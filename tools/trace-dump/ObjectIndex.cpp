#include "tools/trace-dump/ObjectIndex.h"

#include "common/values/ObjectTable.h"
#include "tools/trace-dump/Units.h"

#include <deque>
#include <map>
#include <queue>

namespace weft::dump {
namespace {

std::string_view shortName(std::string_view className) {
  std::size_t start = 0, end = className.size();
  int depth = 0;
  for (std::size_t at = 0; at < className.size(); ++at) {
    if (depth == 0 && className[at] == ':') {
      start = at + 1;
      end = className.size();
    } else if (depth == 0 && className[at] == '<') {
      end = at;
    }
    depth += (className[at] == '<') - (className[at] == '>');
  }
  return className.substr(start, end - start);
}

bool readThis(const reader::Call &call, ValuePlans &plans, CapturedThis &self) {
  return !call.entryData().empty() &&
         decodeThis(plans.of(call), payloadOf(call.entryData()), self) && self.address != 0;
}

// One process's table, with its methods as the trace knows them.
struct Census {
  ObjectTable table;
  std::vector<const reader::Function *> functions; // by method
  PairMap<std::uint32_t> methods;                  // by function and signature
  ValuePlans plans;

  std::uint32_t methodOf(const reader::Call &call, const ValueType &self) {
    const auto signature = reinterpret_cast<std::uintptr_t>(call.signature());
    if (const std::uint32_t *const known = methods.find(call.function->index, signature))
      return *known;
    functions.push_back(call.function);
    const std::uint32_t method = table.addMethod(call.function->name, call.function->classes, self);
    if (table.failed() || !methods.set(call.function->index, signature, method))
      throw std::bad_alloc();
    return method;
  }
};

// One thread's calls of methods, read only as they are asked for.
class Steps : public reader::Visitor {
public:
  Steps(const reader::Trace &trace, const reader::Thread &thread, Census &census,
        cli::Progress &progress)
      : census_(census), cursor_(trace, thread, everything_, *this, std::ref(progress)) {}

  void enter(const reader::Call &call) override {
    if (CapturedThis self; call.isFirstStretch() && readThis(call, census_.plans, self))
      steps_.push_back({call.startNs, self, census_.methodOf(call, *self.type)});
  }

  void leave(const reader::Call &call) override {
    if (CapturedThis self; call.isLastStretch() && call.exit != reader::Exit::Open &&
                           readThis(call, census_.plans, self))
      if (const std::uint32_t method = census_.methodOf(call, *self.type);
          census_.table.changesLifetime(method))
        steps_.push_back({call.endNs, self, method, call.exit});
  }

  // Applies the steps up to that time, and returns when the next one is.
  std::optional<std::uint64_t> applyUntil(std::uint64_t ns) {
    for (;; steps_.pop_front()) {
      while (steps_.empty() && cursor_.advance()) {
      }
      if (steps_.empty())
        return std::nullopt;
      const Step &step = steps_.front();
      if (step.ns > ns)
        return step.ns;
      if (step.exit)
        census_.table.leave(step.method, step.self.address, step.ns,
                            step.exit == reader::Exit::Return);
      else
        census_.table.enter(step.method, step.self.address, step.ns,
                            [&] { return step.self.completeObject; });
    }
  }

private:
  struct Step {
    std::uint64_t ns;
    CapturedThis self;
    std::uint32_t method;
    std::optional<reader::Exit> exit;
  };

  Census &census_;
  std::deque<Step> steps_;
  const reader::Selection everything_;
  reader::ThreadCursor cursor_;
};

// Threads share objects, so their calls are taken in order of time.
void takeCensus(const reader::Trace &trace, const reader::Process &process, Census &census,
                cli::Progress &progress) {
  using Turn = std::pair<std::uint64_t, std::uint32_t>;
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns;
  for (const reader::Thread &thread :
       std::ranges::equal_range(trace.threads(), &process, {}, &reader::Thread::process))
    turns.emplace(thread.startNs, thread.index);
  std::unordered_map<std::uint32_t, Steps> open;
  while (!turns.empty()) {
    const std::uint32_t index = turns.top().second;
    turns.pop();
    Steps &steps =
        open.try_emplace(index, trace, trace.threads()[index], census, progress).first->second;
    if (const auto next = steps.applyUntil(turns.empty() ? UINT64_MAX : turns.top().first))
      turns.emplace(*next, index);
    else
      open.erase(index);
  }
  census.table.finish();
  if (census.table.failed())
    throw std::bad_alloc();
}

// Counts each call for the latest object that its method ran on at that address.
class Recount : public reader::Visitor {
public:
  explicit Recount(std::vector<TracedObject> &objects) {
    for (TracedObject &object : objects) {
      object.calls = 0;
      for (TracedObject::Method &method : object.methods) {
        method.calls = 0;
        uses_[{{object.process, method.function, method.address}, object.firstNs}] = {&object,
                                                                                      &method};
      }
    }
  }

  void beginThread(const reader::Thread &thread) override { process_ = thread.process; }

  void enter(const reader::Call &call) override {
    CapturedThis self;
    if (!call.isFirstStretch() || !readThis(call, plans_, self))
      return;
    const Place place{process_, call.function, self.address};
    auto use = uses_.upper_bound({place, call.firstStartNs()});
    if (use == uses_.begin() || (--use)->first.first != place)
      return;
    ++use->second.first->calls;
    ++use->second.second->calls;
  }

private:
  using Place = std::tuple<const reader::Process *, const reader::Function *, std::uint64_t>;

  std::map<std::pair<Place, std::uint64_t>, std::pair<TracedObject *, TracedObject::Method *>>
      uses_;
  const reader::Process *process_ = nullptr;
  ValuePlans plans_;
};

} // namespace

std::string TracedObject::name() const {
  return fmt::format("{}#{}", shortName(className), number);
}

std::vector<TracedObject> findObjects(const reader::Trace &trace) {
  std::vector<TracedObject> objects;
  std::unordered_map<std::string_view, std::uint64_t> counts;
  cli::Progress progress;
  for (const reader::Process &process : trace.processes()) {
    Census census;
    takeCensus(trace, process, census, progress);
    for (const ObjectTable::Object &object : census.table.objects()) {
      const std::string_view className = census.functions[object.method]->className;
      objects.push_back({&process, className, ++counts[shortName(className)], object.address,
                         object.firstTime, object.lastTime, object.calls, object.constructed,
                         object.destroyed});
      objects.back().methods.reserve(object.useCount);
      for (const ObjectTable::Use &use : census.table.usesOf(object))
        objects.back().methods.push_back({census.functions[use.method], use.address, use.calls});
    }
  }
  if (objects.empty())
    throw cli::Failure("the trace has no objects, since no method's values were recorded; use "
                       "'weft run --values', or values=class:NAME in WEFT");
  return objects;
}

void keepSelectedCalls(std::vector<TracedObject> &objects, Query &query) {
  Recount recount(objects);
  query.walk(recount);
  const auto isUnused = [](const auto &each) { return each.calls == 0; };
  std::erase_if(objects, isUnused);
  for (TracedObject &object : objects)
    std::erase_if(object.methods, isUnused);
}

TracedObject findObject(const reader::Trace &trace, std::string_view name) {
  const std::size_t hash = name.rfind('#');
  if (hash == name.npos)
    throw cli::Failure(fmt::format(
        "--object needs a name such as Cart#3, not '{}'; 'trace-dump objects' lists them", name));
  const std::string_view wanted = name.substr(0, hash);
  std::uint64_t count = 0;
  for (TracedObject &object : findObjects(trace)) {
    if (object.className != wanted && shortName(object.className) != wanted)
      continue;
    if (std::to_string(object.number) == name.substr(hash + 1))
      return std::move(object);
    ++count;
  }
  throw cli::Failure(
      fmt::format("there is no {}: the trace has {} of that class; 'trace-dump objects' lists them",
                  name, counted(count, "object")));
}

bool isCallOn(const TracedObject &object, const reader::Thread &thread, const reader::Call &call,
              ValuePlans &plans) {
  CapturedThis self;
  return thread.process == object.process && call.firstStartNs() >= object.firstNs &&
         call.firstStartNs() <= object.lastNs && readThis(call, plans, self) &&
         std::ranges::any_of(object.methods, [&](const TracedObject::Method &method) {
           return method.function == call.function && method.address == self.address;
         });
}

} // namespace weft::dump
