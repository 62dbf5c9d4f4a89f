#include "runtime/advice/CallValues.h"

#include "runtime/capture/Description.h"
#include "runtime/capture/ValueText.h"
#include "runtime/support/Report.h"

#include <cstdarg>
#include <cstdio>

namespace weft {
namespace {

void explain(const Frame &frame, weft_error &error, const char *problem, std::va_list arguments) {
  const FunctionFacts facts = frame.site->facts();
  weft_fail(&error, "advice on %s%s ", facts.name, facts.parameters);
  const std::size_t used = std::strlen(error.message);
  std::vsnprintf(error.message + used, sizeof error.message - used, problem, arguments);
}

[[gnu::cold, gnu::format(printf, 3, 4)]] std::nullptr_t
refuse(const Frame &frame, weft_error *error, const char *problem, ...) {
  std::va_list arguments;
  va_start(arguments, problem);
  if (error)
    explain(frame, *error, problem, arguments);
  va_end(arguments);
  return nullptr;
}

const Description *valuesOf(const Frame &frame, weft_error *error) {
  const Description &description = describe(*frame.site);
  if (description.hasValues) [[likely]]
    return &description;
  const char *const reason = whyNoValues(*frame.site);
  return refuse(frame, error, "needs its values, but %s", reason ? reason : "memory ran out");
}

template <class T> T load(const void *address) {
  T value;
  std::memcpy(static_cast<void *>(&value), address, sizeof value);
  return value;
}

// The Itanium ABI keeps offsets before the address that an object's vtable pointer holds.
std::ptrdiff_t offsetInVtable(const char *object, std::ptrdiff_t place) {
  return load<std::ptrdiff_t>(load<const char *>(object) + place);
}

const Description *methodOf(const Frame &frame, weft_error *error) {
  const Description *const description = valuesOf(frame, error);
  if (description && !description->hasThis)
    return refuse(frame, error, "asked for `this`, but it has none; narrow the pointcut");
  return description;
}

// Notes the type's destructor, for the day that the runtime must destroy the result itself.
const Value *resultOf(Frame &frame, const weft_type *type, weft_error *error) {
  const Description *const description = valuesOf(frame, error);
  if (!description)
    return nullptr;
  const Value &result = description->result;
  if (result.shape.kind == TypeKind::Void)
    return refuse(frame, error, "used its result, but it returns void");
  if (type && !result.is(*type))
    return refuse(frame, error, "took its result for %s; use its type, which is %s", type->text,
                  result.type);
  if (frame.phase == Phase::After && frame.ending != WEFT_RETURNED)
    return refuse(frame, error, "used the result of a call that did not return; check threw()");
  if (frame.phase == Phase::After && (frame.site->flags & MakesTailCalls))
    return refuse(frame, error,
                  "used its result, which a guaranteed tail call has yet to compute; advise the "
                  "function that it calls");
  if (type && type->destroy && !result.slot.isReference()) {
    frame.destroyResult = type->destroy;
    frame.knowsDestructor = true;
  }
  return &result;
}

bool setInteger(weft_call *call, Integer number, weft_error *error) {
  Frame &frame = frameOf(call);
  const Value *const result = resultOf(frame, nullptr, error);
  if (!result)
    return false;
  const TypeKind kind = result->shape.kind;
  std::uint64_t bytes[2];
  if ((kind == TypeKind::Signed || kind == TypeKind::Unsigned || kind == TypeKind::Character) &&
      !result->slot.isReference() && storeInteger(number, result->shape, bytes))
    return weft_call_set_result(call, bytes, result->size, error);
  refuse(frame, error, "supplied %s%llu, which does not fit its result; give a value of type %s",
         number.isNegative ? "-" : "", static_cast<unsigned long long>(number.magnitude),
         result->type);
  return false;
}

std::ptrdiff_t copyText(Frame &frame, std::size_t slot, char *out, std::size_t room,
                        weft_error *error) {
  Array<char> text;
  if (!appendValueText(frame, slot, text)) {
    refuse(frame, error, "asked for a value's text, but memory ran out");
    return -1;
  }
  if (room != 0)
    *std::copy_n(text.data(), std::min(text.size(), room - 1), out) = '\0';
  return std::ssize(text);
}

} // namespace

bool isCallOn(Frame &frame, const void *object, std::size_t size) {
  const Value *const receiver = describe(*frame.site).receiver();
  if (!receiver)
    return false;
  const auto isInside = [&](const char *address) {
    return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(object) <
           std::max<std::size_t>(size, 1);
  };
  const auto *const address = load<const char *>(frame.values() + receiver->slot.offset);
  // The object may be known only by a base, and the method belong to another.
  constexpr std::ptrdiff_t OffsetToTop = -2 * std::ptrdiff_t{sizeof(void *)};
  const bool hasVtable = receiver->shape.kind == TypeKind::This && receiver->shape.details[1] != 0;
  return isInside(address) ||
         (hasVtable && address && isInside(address + offsetInVtable(address, OffsetToTop)));
}

bool discardResult(Frame &frame) {
  if (!std::exchange(frame.holdsResult, false) || !(frame.site->flags & ResultNeedsDestructor))
    return true;
  const Description &description = describe(*frame.site);
  const auto destroy = frame.knowsDestructor ? frame.destroyResult : frame.site->resultDestructor();
  if (!destroy || !description.hasValues)
    return false;
  destroy(description.result.slot.object(frame.values()));
  return true;
}

void requireResult(Frame &frame) {
  if (frame.site->flags & NoReturn)
    misuse(frame, "returned, but the function never does; proceed, throw, jump or exit");
  if (frame.holdsResult)
    return;
  weft_error error;
  const Description *const description = valuesOf(frame, &error);
  if (!description)
    weft_die(&error);
  if (description->result.shape.kind != TypeKind::Void)
    misuse(frame, "left the call without a result; proceed, or set a result of type %s",
           description->result.type);
  frame.holdsResult = true;
}

std::uint64_t valueBitsOf(const ValueType &type) {
  const bool hasWidth = type.kind == TypeKind::Signed || type.kind == TypeKind::Unsigned;
  return (hasWidth && type.details[0] ? type.details[0] : type.size * 8) - type.isSigned();
}

bool storeInteger(Integer number, const ValueType &type, void *place) {
  const std::uint64_t valueBits = valueBitsOf(type);
  const bool isNegative = number.isNegative && number.magnitude != 0;
  if (type.size > 16 || (isNegative && !type.isSigned()) ||
      (valueBits < 64 && (number.magnitude - isNegative) >> valueBits != 0))
    return false;
  // Only little-endian CPUs have signatures.
  const std::uint64_t words[] = {isNegative ? -number.magnitude : number.magnitude,
                                 isNegative ? ~std::uint64_t{0} : 0};
  std::memcpy(place, words, type.size);
  return true;
}

void misuse(const Frame &frame, const char *problem, ...) {
  weft_error error;
  std::va_list arguments;
  va_start(arguments, problem);
  explain(frame, error, problem, arguments);
  va_end(arguments);
  weft_die(&error);
}

} // namespace weft

using namespace weft;

void *weft_call_argument(weft_call *call, size_t index, const weft_type *type, weft_error *error) {
  Frame &frame = frameOf(call);
  const Description *const description = valuesOf(frame, error);
  if (!description)
    return nullptr;
  if (index >= description->parameters.size())
    return refuse(frame, error,
                  "asked for argument %zu, but it has %zu; count from 0, without `this`", index,
                  description->parameters.size());
  const Value &parameter = description->parameters[index];
  if (type && !parameter.is(*type))
    return refuse(frame, error, "took argument %zu for %s; use its type, which is %s", index,
                  type->text, parameter.type);
  void *const object = parameter.slot.object(frame.values());
  return object ? object : refuse(frame, error, "asked for argument %zu, a null reference", index);
}

ptrdiff_t weft_call_argument_text(weft_call *call, size_t index, char *out, size_t room,
                                  weft_error *error) {
  if (!weft_call_argument(call, index, nullptr, error))
    return -1;
  Frame &frame = frameOf(call);
  return copyText(frame, 1 + describe(*frame.site).hasThis + index, out, room, error);
}

ptrdiff_t weft_call_result_text(weft_call *call, char *out, size_t room, weft_error *error) {
  Frame &frame = frameOf(call);
  const Description &description = describe(*frame.site);
  // So that advice on many functions can print whatever each returns.
  const bool isVoid = description.hasValues && description.result.shape.kind == TypeKind::Void;
  return isVoid || weft_call_result(call, nullptr, error) ? copyText(frame, 0, out, room, error)
                                                          : -1;
}

void *weft_call_this(weft_call *call, const weft_type *type, weft_error *error) {
  Frame &frame = frameOf(call);
  const Description *const method = methodOf(frame, error);
  if (!method)
    return nullptr;
  char *const object = load<char *>(frame.values() + method->self.slot.offset);
  if (!object)
    return refuse(frame, error, "asked for `this`, which is null");
  if (!type)
    return object;
  const ClassPart *const part = method->partOfType(*type);
  if (!part)
    return refuse(frame, error, "took `this` for a %s; use %s or one of its bases", type->text,
                  method->className);
  if (part->vtableOffset == 0)
    return object + part->offset;
  if (method->self.shape.details[1] == 0)
    return refuse(frame, error,
                  "asked for a virtual base of an object that is not yet made; use %s",
                  method->className);
  return object + offsetInVtable(object, part->vtableOffset) + part->offset;
}

bool weft_call_set_this(weft_call *call, void *object, const weft_type *type, weft_error *error) {
  Frame &frame = frameOf(call);
  const Description *const method = methodOf(frame, error);
  if (!method)
    return false;
  if (type && method->partOfType(*type) != method->classParts.data()) {
    refuse(frame, error, "set `this` to a %s; give a %s", type->text, method->className);
    return false;
  }
  std::memcpy(frame.values() + method->self.slot.offset, static_cast<void *>(&object),
              sizeof object);
  return true;
}

bool weft_call_has_result(const weft_call *call) {
  const Frame &frame = frameOf(call);
  const Description &description = describe(*frame.site);
  return frame.holdsResult && description.hasValues &&
         description.result.shape.kind != TypeKind::Void &&
         !(frame.phase == Phase::After && (frame.site->flags & MakesTailCalls));
}

void *weft_call_result(weft_call *call, const weft_type *type, weft_error *error) {
  Frame &frame = frameOf(call);
  const Value *const result = resultOf(frame, type, error);
  if (result && !frame.holdsResult)
    return refuse(frame, error, "asked for a result before there was one; proceed or set it first");
  return result ? result->slot.object(frame.values()) : nullptr;
}

void *weft_call_begin_result(weft_call *call, const weft_type *type, weft_error *error) {
  Frame &frame = frameOf(call);
  const Value *const result = resultOf(frame, type, error);
  if (!result)
    return nullptr;
  if (!discardResult(frame))
    misuse(frame, "replaced a %s without giving its type, which has the destructor", result->type);
  return result->slot.isReference() ? frame.values() + result->slot.offset
                                    : result->slot.object(frame.values());
}

void weft_call_end_result(weft_call *call) {
  Frame &frame = frameOf(call);
  frame.holdsResult = true;
  frame.skipping = frame.phase == Phase::Before;
}

bool weft_call_set_result(weft_call *call, const void *value, size_t size, weft_error *error) {
  Frame &frame = frameOf(call);
  const Value *const result = resultOf(frame, nullptr, error);
  if (!result)
    return false;
  const std::size_t wanted = result->slot.isReference() ? sizeof(void *) : result->size;
  if (frame.site->flags & ResultIsNotTrivial) {
    refuse(frame, error, "copied bytes into a %s; construct it with weft_call_begin_result",
           result->type);
    return false;
  }
  if (size != wanted) {
    refuse(frame, error, "supplied %zu bytes, but its result (%s) takes %zu", size, result->type,
           wanted);
    return false;
  }
  std::memmove(weft_call_begin_result(call, nullptr, nullptr), value, size);
  weft_call_end_result(call);
  return true;
}

bool weft_call_set_signed(weft_call *call, int64_t value, weft_error *error) {
  const auto bits = static_cast<std::uint64_t>(value);
  return setInteger(call, {value < 0, value < 0 ? -bits : bits}, error);
}

bool weft_call_set_unsigned(weft_call *call, uint64_t value, weft_error *error) {
  return setInteger(call, {false, value}, error);
}

bool weft_call_set_null(weft_call *call, weft_error *error) {
  Frame &frame = frameOf(call);
  const Value *const result = resultOf(frame, nullptr, error);
  if (!result)
    return false;
  const TypeKind kind = result->shape.kind;
  const void *const null = nullptr;
  if ((kind == TypeKind::Pointer || kind == TypeKind::CString) && !result->slot.isReference())
    return weft_call_set_result(call, static_cast<const void *>(&null), sizeof null, error);
  refuse(frame, error, "supplied null, which does not fit its result; give a value of type %s",
         result->type);
  return false;
}
