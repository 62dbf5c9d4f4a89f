// Block tracing in C++. <weft/weft.hpp> includes this; docs/blocks.md is the guide.
//
//   weft::Footprint touched = weft::traceBlock([&] { cart.checkout(); });
#pragma once

#include <weft/call.hpp>

#include <vector>

namespace weft {

// A function that a block reached.
class Reached : public Function {
public:
  explicit Reached(const weft_reached &reached)
      : Function(reached.function), calls_(reached.calls) {}

  uint64_t calls() const { return calls_; }

private:
  uint64_t calls_;
};

// An object whose methods ran. It may be gone by now.
class TouchedObject {
public:
  explicit TouchedObject(const weft_object &object)
      : object_(object), methods_(object.methods, object.methods + object.method_count) {}

  const void *address() const { return object_.address; }
  // The most derived of its methods' classes.
  const char *className() const { return object_.class_name; }
  const std::vector<Reached> &methods() const { return methods_; }
  uint64_t calls() const { return object_.calls; }
  // Whether a woven constructor or destructor ran in the block.
  bool constructed() const { return object_.constructed; }
  bool destroyed() const { return object_.destroyed; }

private:
  weft_object object_;
  std::vector<Reached> methods_;
};

// Both lists are in the order in which their entries were first reached.
class Footprint {
public:
  Footprint() = default;
  explicit Footprint(const weft_footprint &footprint)
      : functions_(footprint.functions, footprint.functions + footprint.function_count),
        objects_(footprint.objects, footprint.objects + footprint.object_count) {}

  const std::vector<Reached> &functions() const & { return functions_; }
  const std::vector<TouchedObject> &objects() const & { return objects_; }
  // So that a loop can run over traceBlock(...).functions().
  std::vector<Reached> functions() && { return std::move(functions_); }
  std::vector<TouchedObject> objects() && { return std::move(objects_); }

  // Of all the functions that a pointcut selects. Error is thrown if a term names no woven function.
  uint64_t callsTo(std::string_view pointcut) const {
    std::vector<weft_reached> reached;
    reached.reserve(functions_.size());
    for (const Reached &function : functions_)
      reached.push_back({function.handle(), function.calls()});
    uint64_t calls = 0;
    detail::checked(weft_count_calls, reached.data(), reached.size(), std::string(pointcut).c_str(),
                    &calls);
    return calls;
  }

private:
  std::vector<Reached> functions_;
  std::vector<TouchedObject> objects_;
};

// Runs block(), and returns what it reached on this thread. An exception from it passes through.
// It needs a frame of its own, by which Weft tells that a long jump has left it.
template <class Block> [[gnu::noinline]] Footprint traceBlock(Block &&block) {
  struct Owner {
    weft_block *open = nullptr;
    weft_footprint *footprint = nullptr;

    ~Owner() {
      weft_abandon_block(&open);
      weft_free_footprint(footprint);
    }
  } owner;
  const void *closure = nullptr;
  if constexpr (std::is_class_v<detail::Bare<Block>>)
    closure = detail::addressOf(block);
  weft_error error;
  if (!(owner.open = weft_begin_block(closure, &error)))
    detail::raise(error);
  static_cast<void>(static_cast<Block &&>(block)());
  owner.footprint = weft_end_block(owner.open, &error);
  owner.open = nullptr;
  if (!owner.footprint)
    detail::raise(error);
  return Footprint(*owner.footprint);
}

} // namespace weft
