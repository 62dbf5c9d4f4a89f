#include "tools/trace-dump/CallFinder.h"

#include "tools/reader/Condition.h"
#include "tools/trace-dump/ObjectIndex.h"

namespace weft::dump {
namespace {

// Every option that is given must hold.
class Finder : public reader::Visitor {
public:
  Finder(const FindOptions &options, Query &query)
      : unknown_(query.trace().functions().front()),
        found_(query.trace().threads().size(), {.withCallees = options.exceptions.empty()}) {
    Message error;
    for (const std::string &condition : options.where)
      where_ += (where_.empty() ? "" : " && ") + condition;
    if (!options.where.empty() && !condition_.emplace().parse(where_, error))
      throw cli::Failure(fmt::format("--where: {}", error.text()));
    std::vector<std::string> terms = options.exceptions;
    for (std::string &term : terms)
      if (!term.starts_with("exception:"))
        term.insert(0, "exception:");
    if (!terms.empty())
      exceptions_ = query.match("--exception", terms);
    if (!options.object.empty())
      object_ = findObject(query.trace(), options.object);
  }

  void beginThread(const reader::Thread &thread) override {
    thread_ = &thread;
    number_ = 0;
  }

  void enter(const reader::Call & /*call*/) override { open_.push_back(number_++); }

  void leave(const reader::Call &call) override {
    if (isSought(call))
      found_[thread_->index].targets.push_back(open_.back());
    open_.pop_back();
  }

  void note(const reader::Note &note) override {
    if (!condition_ && !object_ &&
        isSought(note.fields(), note.function ? *note.function : unknown_))
      found_[thread_->index].targets.push_back(number_);
    ++number_;
  }

  std::vector<Found> finish() {
    if (condition_ && !sawValues_)
      throw cli::Failure("--where needs values, and the selected calls have none; record with "
                         "'weft run --values', or values=POINTCUT in WEFT");
    if (const std::string_view path = condition_ ? condition_->pathNeverSeen() : ""; !path.empty())
      throw cli::Failure(fmt::format(
          "--where: no selected call has a value named '{}'; a plain replay shows the names",
          path));
    for (Found &thread : found_)
      std::ranges::sort(thread.targets);
    return std::move(found_);
  }

private:
  bool isSought(const reader::Call &call) {
    if (condition_) {
      const std::string_view result = call.exit == reader::Exit::Return ? call.exitData() : "";
      if (call.entryData().empty() && result.empty())
        return false;
      sawValues_ = true;
      if (!condition_->holds(plans_.of(call), payloadOf(call.entryData()), payloadOf(result)))
        return false;
    }
    return (!object_ || isCallOn(*object_, *thread_, call, plans_)) &&
           (!exceptions_ || isSought(call.exception(), *call.function));
  }

  bool isSought(const NoteFields &note, const reader::Function &function) const {
    return exceptions_ && note.isException() && exceptions_->has(function, note);
  }

  const reader::Function &unknown_;
  std::string where_;
  std::optional<ValueCondition> condition_;
  std::optional<TracedObject> object_;
  std::optional<reader::FunctionSet> exceptions_;
  ValuePlans plans_;
  bool sawValues_ = false;

  std::vector<Found> found_;
  const reader::Thread *thread_ = nullptr;
  std::uint64_t number_ = 0;
  std::vector<std::uint64_t> open_;
};

} // namespace

void FindOptions::addOptions(std::vector<cli::Option> &options) {
  options.insert(
      options.end(),
      {{"--where CONDITION", &where, "Only calls with such values, as in 'id==7321 && result!=0'"},
       {"--object NAME", &object, "Only calls on this object, such as Cart#3"},
       {"--exception TYPE", &exceptions,
        "Only the way of exceptions of TYPE, or TYPE+ with derived types"}});
}

std::vector<Found> findCalls(const FindOptions &options, Query &query) {
  Finder finder(options, query);
  query.walk(finder);
  return finder.finish();
}

// Counts an entry or a note, and if it is a target, passes on the calls around it.
bool Focus::reachesTarget() {
  const std::uint64_t number = number_++;
  if (nextTarget_ == found_.targets.size() || found_.targets[nextTarget_] != number)
    return false;
  ++nextTarget_;
  for (; shown_ < open_.size(); ++shown_)
    next_.enter(open_[shown_]);
  return true;
}

void Focus::enter(const reader::Call &call) {
  const bool isTarget = reachesTarget();
  open_.push_back(call);
  if (isTarget && targetDepth_ == 0 && found_.withCallees)
    targetDepth_ = open_.size();
  if (isTarget || targetDepth_ != 0) {
    ++shown_;
    next_.enter(call);
  }
}

void Focus::leave(const reader::Call &call) {
  if (targetDepth_ == open_.size())
    targetDepth_ = 0;
  if (shown_ == open_.size()) {
    --shown_;
    next_.leave(call);
  }
  open_.pop_back();
}

void Focus::note(const reader::Note &note) {
  if (reachesTarget() || targetDepth_ != 0)
    next_.note(note);
}

void Focus::gap(std::uint64_t ns, std::uint32_t depth) {
  next_.gap(ns, std::min<std::uint32_t>(depth, shown_));
}

} // namespace weft::dump
