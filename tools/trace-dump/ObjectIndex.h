// The objects whose methods a trace has recorded with values, each with a name such as Cart#3.
#pragma once

#include "tools/trace-dump/CallFinder.h"

namespace weft::dump {

struct TracedObject {
  struct Method {
    const reader::Function *function;
    std::uint64_t address; // its `this`
    std::uint64_t calls;
  };

  const reader::Process *process;
  std::string_view className;
  std::uint64_t number; // from 1, among the classes of its short name
  std::uint64_t address;
  std::uint64_t firstNs, lastNs;
  std::uint64_t calls;
  bool constructed, destroyed;
  std::vector<Method> methods;

  // The class without its scopes and template arguments, and the number.
  std::string name() const;
};

// In the order in which they were first seen. Filters do not apply, so that an object keeps its name.
// Throws cli::Failure if there are none.
std::vector<TracedObject> findObjects(const reader::Trace &trace);

// Counts only the calls that the query selects, and drops the methods and objects that have none.
void keepSelectedCalls(std::vector<TracedObject> &objects, Query &query);

// For "Cart#3" or "shop::Cart#3". Throws cli::Failure if there is no such object.
TracedObject findObject(const reader::Trace &trace, std::string_view name);

bool isCallOn(const TracedObject &object, const reader::Thread &thread, const reader::Call &call,
              ValuePlans &plans);

} // namespace weft::dump
