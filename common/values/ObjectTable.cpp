#include "common/values/ObjectTable.h"

#include "common/format/Format.h"
#include "common/pointcut/Syntax.h"

namespace weft {
namespace {

constexpr std::uint64_t WholeObject = 0;

std::uint64_t keyOf(std::string_view className) {
  return std::uint64_t{1} +
         format::checksum(
             {reinterpret_cast<const std::uint8_t *>(className.data()), className.size()});
}

std::string_view withoutLastArguments(std::string_view name) {
  if (!name.ends_with('>'))
    return name;
  std::size_t end = name.size();
  for (int depth = 0; end-- > 0;)
    if ((depth += (name[end] == '>') - (name[end] == '<')) == 0)
      return {name.data(), end};
  return name;
}

bool isElsewhere(ValueType self, std::string_view base) {
  for (Member member; self.takeMember(member);)
    if (member.name == base)
      return true;
  return false;
}

} // namespace

ObjectTable::Role ObjectTable::roleOf(std::string_view name, std::string_view className) {
  name.remove_prefix(std::min(name.size(), className.size() + 2));
  if (name.starts_with('~'))
    return Role::Destructor;
  className = withoutLastArguments(className);
  className.remove_prefix(className.rfind(':') + 1);
  return withoutLastArguments(name) == className ? Role::Constructor : Role::Plain;
}

std::uint32_t ObjectTable::addMethod(std::string_view name, std::string_view classes,
                                     ValueType self) {
  const auto first = static_cast<std::uint32_t>(parts_.size());
  const std::string_view className = syntax::takeEntry(classes);
  parts_.push({0, keyOf(className)});
  while (!classes.empty())
    if (const std::string_view base = syntax::takeEntry(classes); !isElsewhere(self, base))
      parts_.push({0, keyOf(base)});
  for (Member base; self.takeMember(base);)
    parts_.push({base.number, keyOf(base.name)});
  methods_.push({first, static_cast<std::uint32_t>(parts_.size() - first), roleOf(name, className),
                 self.details[1] != 0});
  return static_cast<std::uint32_t>(methods_.size() - 1);
}

// Also true of one class.
bool ObjectTable::derivesFrom(std::uint32_t method, std::uint32_t baseMethod) const {
  return std::ranges::count(partsOf(methods_[method]), partsOf(methods_[baseMethod])[0].classKey,
                            &Part::classKey) != 0;
}

std::uint32_t ObjectTable::rootOf(std::uint32_t object) {
  while (objects_[object].sameAs != object)
    object = objects_[object].sameAs = objects_[objects_[object].sameAs].sameAs;
  return object;
}

// The view's object, if a call of this role can still be on it.
std::uint32_t ObjectTable::objectIn(const View *view, Role role) {
  if (!view || view->destroyed)
    return None;
  const std::uint32_t root = rootOf(view->object);
  const Object &object = objects_[root];
  // If the derived class's destructor is not woven, the bases go one by one.
  const bool isOver = object.destroyed && object.destructors == 0 && role != Role::Destructor;
  return object.replaced || isOver ? None : root;
}

std::uint32_t ObjectTable::knownObject(const Method &method, std::uint64_t address) {
  const View *const view = views_.find(address, partsOf(method)[0].classKey);
  const std::uint32_t object = objectIn(view, method.role);
  // Bases' and delegated constructors run inside the first, while the vtable is not yet final.
  if (object == None || objects_[object].constructors != 0)
    return object;
  return method.role == Role::Constructor || (method.hasVtable && !view->askedVtable) ? None
                                                                                      : object;
}

std::uint32_t ObjectTable::identify(std::uint32_t number, std::uint64_t address, std::uint64_t time,
                                    std::uint64_t completeObject) {
  const Method method = methods_[number];
  const bool constructs = method.role == Role::Constructor;
  const View *const own = views_.find(address, partsOf(method)[0].classKey);
  std::uint32_t found = constructs ? None : objectIn(own, method.role);

  if (const std::uint32_t whole =
          objectIn(views_.find(constructs ? address : completeObject, WholeObject),
                   own && own->destroyed ? Role::Plain : method.role);
      whole != None) {
    if (constructs && objects_[whole].constructors == 0)
      objects_[whole].replaced = true;
    else if (!constructs)
      found = join(found, whole);
  }
  for (const Part &part : partsOf(method)) {
    const std::uint32_t other =
        objectIn(views_.find(address + part.offset, part.classKey), Role::Plain);
    if (other == None || other == found)
      continue;
    if (!constructs && derivesFrom(number, objects_[other].method))
      found = join(found, other);
    else if (objects_[other].constructors == 0)
      objects_[other].replaced = true;
  }

  if (found == None) {
    found = static_cast<std::uint32_t>(objects_.size());
    if (!objects_.push({.address = address,
                        .firstTime = time,
                        .method = number,
                        .constructed = constructs,
                        .sameAs = found}))
      return None;
  }
  Object &object = objects_[found];
  if (derivesFrom(number, object.method))
    object.method = number;
  object.address = std::min(object.address, method.hasVtable ? completeObject : address);
  for (const Part &part : partsOf(method))
    failed_ |= !views_.set(address + part.offset, part.classKey, {found, method.hasVtable});
  if (method.hasVtable)
    failed_ |= !views_.set(completeObject, WholeObject, {found});
  return found;
}

// The earlier one remains.
std::uint32_t ObjectTable::join(std::uint32_t one, std::uint32_t other) {
  if (one == None || one == other)
    return other;
  Object &kept = objects_[std::min(one, other)], &gone = objects_[std::max(one, other)];
  gone.sameAs = kept.sameAs;
  if (derivesFrom(gone.method, kept.method))
    kept.method = gone.method;
  kept.address = std::min(kept.address, gone.address);
  kept.constructed |= gone.constructed;
  kept.destroyed |= gone.destroyed;
  kept.constructors += gone.constructors;
  kept.destructors += gone.destructors;
  return kept.sameAs;
}

void ObjectTable::count(std::uint32_t number, std::uint32_t method, std::uint64_t address,
                        std::uint64_t time) {
  Object &object = objects_[number];
  object.lastTime = time;
  object.constructors += methods_[method].role == Role::Constructor;
  object.destructors += methods_[method].role == Role::Destructor;
  for (std::uint32_t &early : object.earlyUses) {
    if (early == 0) {
      early =
          uses_.push({number, method, address, 1}) ? static_cast<std::uint32_t>(uses_.size()) : 0;
      return;
    }
    if (Use &use = uses_[early - 1]; use.method == method) {
      ++use.calls;
      return;
    }
  }
  if (const std::uint32_t *const use = useIndex_.find(number, method))
    ++uses_[*use].calls;
  else if (uses_.push({number, method, address, 1}))
    failed_ |= !useIndex_.set(number, method, static_cast<std::uint32_t>(uses_.size() - 1));
}

void ObjectTable::leave(std::uint32_t number, std::uint64_t address, std::uint64_t time,
                        bool returned) {
  const Method &method = methods_[number];
  const View *const view = views_.find(address, partsOf(method)[0].classKey);
  if (!view)
    return;
  Object &object = objects_[rootOf(view->object)];
  std::uint32_t &running =
      method.role == Role::Constructor ? object.constructors : object.destructors;
  if (running == 0)
    return;
  object.lastTime = time;
  if (--running != 0 || (method.role == Role::Constructor && returned) || object.constructors != 0)
    return;
  // A constructor that fails ends the object too.
  object.destroyed = true;
  for (const Part &part : partsOf(method))
    if (View *const each = views_.find(address + part.offset, part.classKey))
      each->destroyed = true;
}

void ObjectTable::finish() {
  if (failed() || !spareUses_.resize(uses_.size())) {
    failed_ = true;
    return objects_.clear();
  }
  // A counting sort by object keeps each one's uses in order.
  for (Use &use : uses_)
    ++objects_[use.object = rootOf(use.object)].useCount;
  std::uint32_t next = 0;
  for (Object &object : objects_)
    object.firstUse = std::exchange(next, next + std::exchange(object.useCount, 0));
  for (const Use &use : uses_) {
    Object &object = objects_[use.object];
    Use *const first = &spareUses_[object.firstUse], *const last = first + object.useCount;
    if (Use *const same = std::ranges::find(first, last, use.method, &Use::method); same != last)
      same->calls += use.calls;
    else
      first[object.useCount++] = use;
    object.calls += use.calls;
  }
  std::swap(uses_, spareUses_);
  const auto isJoined = [](const Object &object) { return object.useCount == 0; };
  objects_.eraseIf(isJoined);
}

void ObjectTable::clear() {
  methods_.clear();
  parts_.clear();
  objects_.clear();
  uses_.clear();
  views_.clear();
  useIndex_.clear();
}

} // namespace weft
