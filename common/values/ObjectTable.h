// Works out from calls of methods which objects there were, for block tracing and for trace-dump.
//
// An address is not an object: a member shares it with its owner, a later object reuses it, and a
// second base has another. So the table keeps *views*, each an address and a class, and joins
// those that a derived class's layout or a vtable shows to be one object.
#pragma once

#include "common/support/PairMap.h"
#include "common/values/Signature.h"

namespace weft {

class ObjectTable {
public:
  struct Object {
    std::uint64_t address;
    std::uint64_t firstTime, lastTime;
    std::uint32_t method; // one of the most derived class that was seen
    bool constructed, destroyed;
    // Set by finish().
    std::uint32_t firstUse, useCount;
    std::uint64_t calls;

    // The rest is the table's own.
    std::uint32_t sameAs;
    std::uint32_t constructors, destructors; // that are running
    bool replaced;
    // Each a use's index plus one. Most objects have no more, and stay out of the slower useIndex_.
    std::array<std::uint32_t, 4> earlyUses;
  };

  struct Use {
    std::uint32_t object, method;
    std::uint64_t address; // the method's `this`
    std::uint64_t calls;
  };

  // Returns its number, counted from 0. `classes` is as in FunctionFacts, and `self` is the type of
  // `this`. The table must not be used further once it has failed.
  std::uint32_t addMethod(std::string_view name, std::string_view classes, ValueType self);
  // Only these need leave().
  bool changesLifetime(std::uint32_t method) const { return methods_[method].role != Role::Plain; }

  // Calls come in order of time. completeObject() is asked, now and then, where the vtable says that
  // the whole object starts.
  template <class CompleteObject>
  void enter(std::uint32_t method, std::uint64_t address, std::uint64_t time,
             CompleteObject completeObject) {
    std::uint32_t object = knownObject(methods_[method], address);
    if (object == None)
      object = identify(method, address, time, methods_[method].hasVtable ? completeObject() : 0);
    if (object != None)
      count(object, method, address, time);
  }
  void leave(std::uint32_t method, std::uint64_t address, std::uint64_t time, bool returned);

  // Ends the calls. Objects and their uses are then in the order in which they were first seen.
  void finish();
  std::span<const Object> objects() const { return objects_.span(); }
  std::span<const Use> usesOf(const Object &object) const {
    return {uses_.data() + object.firstUse, object.useCount};
  }

  bool failed() const {
    return failed_ || methods_.failed() || parts_.failed() || objects_.failed() || uses_.failed();
  }
  void clear();
  std::size_t capacity() const { return views_.capacity() + useIndex_.capacity(); }

private:
  static constexpr std::uint32_t None = UINT32_MAX;

  enum class Role : std::uint8_t { Plain, Constructor, Destructor };

  // A method's class, or a base of it.
  struct Part {
    std::uint64_t offset;
    std::uint64_t classKey; // never zero, which stands for "the whole object"
  };

  struct Method {
    std::uint32_t firstPart, partCount;
    Role role;
    bool hasVtable;
  };

  struct View {
    std::uint32_t object;
    bool askedVtable, destroyed;
  };

  static Role roleOf(std::string_view name, std::string_view className);
  std::span<const Part> partsOf(const Method &method) const {
    return {parts_.data() + method.firstPart, method.partCount};
  }
  bool derivesFrom(std::uint32_t method, std::uint32_t baseMethod) const;

  std::uint32_t rootOf(std::uint32_t object);
  std::uint32_t objectIn(const View *view, Role role);
  std::uint32_t knownObject(const Method &method, std::uint64_t address);
  std::uint32_t identify(std::uint32_t method, std::uint64_t address, std::uint64_t time,
                         std::uint64_t completeObject);
  std::uint32_t join(std::uint32_t one, std::uint32_t other);
  void count(std::uint32_t object, std::uint32_t method, std::uint64_t address, std::uint64_t time);

  Array<Method> methods_;
  Array<Part> parts_;
  Array<Object> objects_;
  Array<Use> uses_, spareUses_;
  PairMap<View> views_;             // by address and class
  PairMap<std::uint32_t> useIndex_; // by object and method
  bool failed_ = false;
};

} // namespace weft
