// libweft-code.so's one export: the table behind the functions of <weft/code.h>.
#include "codemap/FunctionPointcut.h"
#include "codemap/process/Process.h"
#include "common/abi/CodeLibrary.h"

#include <cstring>

struct weft_code_filter {
  weft::Pointcut pointcut;
};

namespace weft::codemap {
namespace {

// Null stands for a caller who does not want to know.
void setError(weft_error *error, std::string_view text) {
  if (error)
    std::strcpy(error->message, text.empty() ? "" : Message().addText(text).text());
}
static_assert(sizeof(weft_error::message) >= Message::Capacity);

weft_code_subscription *subscribe(const weft_code_listener *listener, weft_error * /*error*/) {
  return reinterpret_cast<weft_code_subscription *>(Process::get().subscribe(*listener));
}

void unsubscribe(weft_code_subscription *subscription) {
  Process::get().unsubscribe(reinterpret_cast<Subscriber *>(subscription));
}

LoadedBinary *ownerOf(const weft_code_binary *binary) {
  return static_cast<const PublicBinary *>(binary)->owner;
}

std::size_t lookUpIn(const weft_code_binary *binary, std::uintptr_t address,
                     weft_code_frame *frames, std::size_t capacity, weft_error *error) {
  if (!binary) {
    setError(error, "the address is outside the code of every loaded binary");
    return 0;
  }
  std::string text;
  const std::size_t count = ownerOf(binary)->lookUp(address, {frames, capacity}, text);
  setError(error, text);
  return count;
}

std::size_t lookUp(std::uintptr_t address, weft_code_frame *frames, std::size_t capacity,
                   weft_error *error) {
  const auto binary = Process::get().binaryAt(address);
  return lookUpIn(binary ? &binary->described() : nullptr, address, frames, capacity, error);
}

const weft_code_binary *open(const char *path, const void *bytes, std::size_t size, bool isProgram,
                             weft_error *error) {
  auto binary = std::make_unique<LoadedBinary>(
      Image{.isProgram = isProgram, .name = path ? path : ""},
      std::string_view(static_cast<const char *>(bytes), bytes ? size : 0));
  const std::string problem = binary->open();
  setError(error, problem);
  return problem.empty() ? &binary.release()->described() : nullptr;
}

void close(const weft_code_binary *binary) { delete ownerOf(binary); }

const weft_code_binary *binaryAt(std::uintptr_t address) {
  const auto binary = Process::get().binaryAt(address);
  return binary ? &binary->described() : nullptr;
}

weft_code_filter *newFilter(const char *text, weft_error *error) {
  auto filter = std::make_unique<weft_code_filter>();
  Message message;
  if (parsePointcut(text ? text : "", filter->pointcut, message))
    return filter.release();
  setError(error, message.text());
  return nullptr;
}

bool matches(const weft_code_filter *filter, const weft_code_function *function) {
  return filter->pointcut.matches(
      {.function = static_cast<const PublicFunction *>(function)->info->facts(),
       .binary = function->binary->path,
       .inProgram = function->binary->is_program});
}

void freeFilter(weft_code_filter *filter) { delete filter; }

} // namespace

extern "C" [[gnu::visibility("default")]] const CodeLibrary weft_code_library_2 = {
    subscribe, unsubscribe, lookUp, binaryAt, newFilter,
    matches,   freeFilter,  open,   close,    lookUpIn};

} // namespace weft::codemap
