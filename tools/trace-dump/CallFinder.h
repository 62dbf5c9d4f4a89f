// Finds calls by their values, their object or their exceptions, and shows them in their setting:
// with the calls that lead to them and those that they make.
//
// A result is known only at a call's end, so a first walk numbers the calls that are sought, and a
// Focus picks them out of a second.
#pragma once

#include "common/values/Decode.h"
#include "tools/trace-dump/Query.h"

#include <unordered_map>

namespace weft::dump {

inline Payload payloadOf(std::string_view data) {
  return {reinterpret_cast<const std::uint8_t *>(data.data()), data.size()};
}

class ValuePlans {
public:
  const ValuePlan &of(const reader::Call &call) {
    const auto [entry, isNew] = plans_.try_emplace(call.signature());
    if (isNew)
      entry->second.compile(call.signature());
    return entry->second;
  }

private:
  std::unordered_map<const char *, ValuePlan> plans_;
};

struct FindOptions {
  std::vector<std::string> where, exceptions;
  std::string object;

  void addOptions(std::vector<cli::Option> &options);
  bool empty() const { return where.empty() && exceptions.empty() && object.empty(); }
};

// A thread's entries and notes are numbered together, as they are visited.
struct Found {
  std::vector<std::uint64_t> targets; // in order
  bool withCallees = true;
};

// By Thread::index. Throws cli::Failure if the options are malformed or the trace cannot answer them.
std::vector<Found> findCalls(const FindOptions &options, Query &query);

class Focus : public reader::Visitor {
public:
  Focus(const Found &found, reader::Visitor &next) : found_(found), next_(next) {}

  void beginThread(const reader::Thread &thread) override { next_.beginThread(thread); }
  void enter(const reader::Call &call) override;
  void leave(const reader::Call &call) override;
  void note(const reader::Note &note) override;
  void gap(std::uint64_t ns, std::uint32_t depth) override;
  void endThread(const reader::Thread &thread) override { next_.endThread(thread); }

private:
  bool reachesTarget();

  const Found &found_;
  reader::Visitor &next_;
  std::uint64_t number_ = 0;
  std::size_t nextTarget_ = 0;
  // The open calls, of which so many have been passed on. Their details last until they are left.
  std::vector<reader::Call> open_;
  std::size_t shown_ = 0;
  std::size_t targetDepth_ = 0; // of the outermost open target, from 1
};

} // namespace weft::dump
