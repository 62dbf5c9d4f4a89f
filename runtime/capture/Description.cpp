#include "runtime/capture/Description.h"

#include "common/pointcut/Syntax.h"
#include "runtime/support/ByFunction.h"
#include "runtime/support/Report.h"
#include "runtime/support/RuntimeScope.h"

namespace weft {
namespace {

constinit ByFunction<const Description> descriptions;
constinit Immortal<Description> blank;

weft_passing passingOf(const ValueSlot &slot) {
  if (!slot.isReference())
    return WEFT_BY_VALUE;
  return slot.passing == Passing::LvalueReference ? WEFT_BY_LVALUE_REFERENCE
                                                  : WEFT_BY_RVALUE_REFERENCE;
}

Value valueOf(const Signature &signature, const ValueSlot &slot) {
  const ValueType shape = signature.type(slot.type);
  return {
      {nullptr, nullptr, static_cast<std::size_t>(shape.size), passingOf(slot), slot.refersToConst},
      slot,
      shape,
      {}};
}

void addClassParts(Description &description, std::string_view classes) {
  for (std::size_t end; (end = classes.find('\n')) != classes.npos;
       classes.remove_prefix(end + 1)) {
    ClassPart part{.name = {classes.data(), end}};
    ValueType bases = description.self.shape;
    for (Member base; bases.takeMember(base);)
      if (base.name == part.name) {
        part.vtableOffset = -std::int64_t{base.vtableDistance};
        part.offset = base.vtableDistance != 0 ? base.offsetInVirtualBase : base.number;
        break;
      }
    description.classParts.push(part);
  }
}

// C wants a zero byte after each text, which the signature does not have.
bool addTexts(Description &description) {
  const auto forEachText = [&](auto visit) {
    const auto visitValue = [&](Value &value) {
      visit(value.name, value.slot.name);
      visit(value.type, value.shape.spelling);
    };
    if (!description.classParts.empty())
      visit(description.className, description.classParts[0].name);
    visitValue(description.result);
    visitValue(description.self);
    std::ranges::for_each(description.parameters, visitValue);
  };
  std::size_t size = 0;
  forEachText([&](const char *, std::string_view text) { size += text.size() + 1; });
  if (!description.texts.reserveMore(size))
    return false;
  forEachText([&](const char *&copy, std::string_view text) {
    copy = description.texts.end();
    description.texts.append(text);
    description.texts.push('\0');
  });
  return true;
}

bool fill(Description &description, const FunctionFacts &facts) {
  const Signature signature(facts.signature);
  description.hasValues = !signature.empty() && !facts.is(Light);
  description.hasThis = description.hasValues && signature.hasThis();
  if (description.hasThis)
    description.self = valueOf(signature, signature.self());
  if (description.hasValues) {
    description.result = valueOf(signature, signature.result());
    Signature rest = signature;
    for (ValueSlot slot; rest.takeParameter(slot);)
      description.parameters.push(valueOf(signature, slot));
    std::string_view types = facts.types;
    description.result.otherSpellings = syntax::takeEntry(types);
    for (Value &parameter : description.parameters)
      parameter.otherSpellings = syntax::takeEntry(types);
  }
  addClassParts(description, facts.classes);
  return !description.parameters.failed() && !description.classParts.failed() &&
         addTexts(description);
}

[[gnu::noinline]] const Description &describeAnew(const Site &site) {
  const RuntimeScope scope;
  auto *const fresh = create<Description>();
  const Description *const kept =
      fresh && fill(*fresh, site.facts()) ? descriptions.add(stateOf(site).id, fresh) : nullptr;
  if (kept != fresh)
    destroy(fresh);
  return kept ? *kept : *blank;
}

} // namespace

bool TypeNote::compare(const weft_type &type, std::string_view spelling) const {
  if (!type.name.names(spelling))
    return false;
  std::atomic_ref(hash_).store(type.hash, std::memory_order_relaxed);
  return true;
}

bool Value::isByTypedef(const weft_type &other) const {
  for (std::size_t tab = otherSpellings.find('\t'); tab != syntax::NotFound;) {
    const std::size_t start = tab + 1;
    tab = otherSpellings.find('\t', start);
    const std::string_view spelling = syntax::slice(otherSpellings, start, tab);
    // A base class's starts with '+', and so equals no type's name.
    if (note.compare(other, syntax::slice(spelling, 0, spelling.find_last_not_of('&') + 1)))
      return true;
  }
  return false;
}

const ClassPart *Description::partOfType(const weft_type &type) const {
  for (const ClassPart &part : classParts)
    if (part.note.holds(type))
      return &part;
  for (const ClassPart &part : classParts)
    if (part.note.compare(type, part.name))
      return &part;
  return nullptr;
}

const Value *Description::receiver() const {
  if (hasThis)
    return &self;
  if (parameters.empty())
    return nullptr;
  const Value &first = parameters[0];
  return first.slot.isReference() || first.shape.kind == TypeKind::Pointer ? &first : nullptr;
}

const Description &describe(const Site &site) {
  const Description *const known = descriptions.find(stateOf(site).id);
  return known ? *known : describeAnew(site);
}

void forgetDescriptions(const Binary &binary) {
  descriptions.destroyItems(binary.firstId, binary.sites.size());
}

const char *whyNoValues(const Site &site) {
  if (site.flags & Light)
    return "it is woven light, which gives entries and exits only; rebuild it with --weft-light "
           "leaving it out, as in --weft-light=all,-NAME";
  if (site.flags & Resumption)
    return "it resumes a coroutine, which gives entries and exits only; leave it out of the "
           "pointcut";
  if (site.flags & NameOnly)
    return "it was woven without source facts, so its values are unknown; rebuild it with weft-cc, "
           "or add -fplugin=";
  if (!*site.facts().signature)
    return "its values are passed in a way that Weft cannot describe; leave it out of the pointcut";
  return nullptr;
}

} // namespace weft

using namespace weft;

const char *weft_function_class(const weft_function *function) {
  return describe(siteOf(function)).className;
}

unsigned weft_function_traits(const weft_function *function) {
  const Site &site = siteOf(function);
  const auto traitIf = [](bool holds, unsigned trait) { return holds ? trait : 0; };
  return traitIf(!whyNoValues(site), WEFT_HAS_VALUES) |
         traitIf(adviceMayThrow(site), WEFT_MAY_THROW) |
         traitIf(!(site.flags & NoReturn), WEFT_MAY_RETURN) |
         traitIf(!(site.flags & (Light | CannotProceed)), WEFT_CAN_PROCEED);
}

size_t weft_function_parameter_count(const weft_function *function) {
  return describe(siteOf(function)).parameters.size();
}

const weft_value *weft_function_parameter(const weft_function *function, size_t index) {
  const Array<Value> &parameters = describe(siteOf(function)).parameters;
  return index < parameters.size() ? &parameters[index] : nullptr;
}

const weft_value *weft_function_result(const weft_function *function) {
  const Description &description = describe(siteOf(function));
  return description.hasValues ? &description.result : nullptr;
}

const weft_value *weft_function_this(const weft_function *function) {
  const Description &description = describe(siteOf(function));
  return description.hasThis ? &description.self : nullptr;
}

const weft_type *weft_type_named(const char *name, size_t nameLength, size_t size,
                                 void (*destructor)(void *)) {
  const RuntimeScope scope;
  const std::string_view text(name, nameLength);
  auto *const type = create<weft_type>();
  // Null would mean that any type will do.
  if (!type || !(type->text = keepText(text)) || !type->name.assign(text))
    reportAndExit(Message().add("out of memory"));
  type->size = size;
  type->destroy = destructor;
  type->hash = 0xcbf29ce484222325 ^ size; // FNV-1a
  for (const char character : text)
    type->hash = (type->hash ^ static_cast<unsigned char>(character)) * 0x100000001b3;
  return type;
}

const char *weft_type_name(const weft_type *type) { return type->text; }

bool weft_value_is(const weft_value *value, const weft_type *type) {
  return value && static_cast<const Value *>(value)->is(*type);
}

bool weft_function_is_method_of(const weft_function *function, const weft_type *type) {
  const Description &description = describe(siteOf(function));
  return description.hasThis && description.partOfType(*type);
}
