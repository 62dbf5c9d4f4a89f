#include "runtime/aspects/Aspects.h"

#include "common/pointcut/AspectOptions.h"
#include "runtime/aspects/BuiltIn.h"
#include "runtime/core/Binaries.h"
#include "runtime/platform/CLibrary.h"
#include "runtime/platform/Process.h"
#include "runtime/platform/Sanitizers.h"
#include "runtime/support/Allocator.h"

#include <dlfcn.h>

namespace weft {
namespace {

constinit Immortal<Array<weft_aspect *>> running;
constinit Immortal<Array<weft_aspect *>> loaded;

// An aspect and all that it points to.
struct KeptAspect {
  weft_aspect aspect;
  Array<weft_option> options;
  Array<char> pointcut;
  Array<char> argumentTexts;
  Array<const char *> arguments;
};

const char *keepUnquoted(std::string_view text) {
  Array<char> plain;
  appendUnquoted(text, plain);
  return plain.failed() ? nullptr : keepText({plain.data(), plain.size()});
}

bool keepOptions(KeptAspect &kept, std::span<const AspectOption> items) {
  for (const AspectOption &item : items) {
    if (item.key.empty()) {
      if (!kept.pointcut.empty())
        kept.pointcut.push(',');
      kept.pointcut.append(item.value);
      continue;
    }
    const weft_option option{keepText(item.key), keepUnquoted(item.value), keepText(item.value)};
    if (!option.key || !option.value || !option.quoted || !kept.options.push(option))
      return false;
  }
  kept.pointcut.push('\0');
  return !kept.pointcut.failed();
}

bool keepArguments(KeptAspect &kept) {
  platform::appendArguments(kept.argumentTexts);
  if (kept.argumentTexts.failed())
    return false;
  for (const char *next = kept.argumentTexts.begin(); next != kept.argumentTexts.end();
       next += std::strlen(next) + 1)
    kept.arguments.push(next);
  kept.arguments.push(nullptr);
  return !kept.arguments.failed();
}

AspectInit *loadAspect(const char *name, Message &error) {
  const bool isPath = std::strchr(name, '/') != nullptr;
  Array<char> file;
  for (const std::string_view part : {isPath ? "" : "libweft-", name, isPath ? "" : ".so"})
    file.append(part);
  const char *reason = "out of memory";
  void *const library = file.push('\0') ? platform::loadLibrary(file.data(), reason) : nullptr;
  if (!library) {
    if (const int length = static_cast<int>(std::strcspn(name, ",= /"));
        length != 0 && name[length] != '\0' && name[length] != '/') {
      error.add("WEFT: no aspect '%s'; options follow a colon, as in '%.*s:%s'", name, length, name,
                name + length + 1);
      return nullptr;
    }
    error.add("WEFT: no aspect '%s' (%s); name ", name, reason);
    for (const BuiltInAspect &aspect : BuiltInAspects)
      error.add("%s, ", aspect.name);
    error.add("sample, or the path of an aspect's library");
    return nullptr;
  }
  void *const init = dlsym(library, "weft_aspect_init");
  if (!init)
    error.add("WEFT: %s is not an aspect: it does not define weft_aspect_init", file.data());
  return reinterpret_cast<AspectInit *>(init);
}

AspectInit *findBuiltIn(const char *name) {
  for (const BuiltInAspect &aspect : BuiltInAspects)
    if (std::strcmp(aspect.name, name) == 0)
      return aspect.init;
  return nullptr;
}

void shutDown(Array<weft_aspect *> &aspects) {
  while (!aspects.empty()) {
    const weft_aspect *const aspect = aspects.back();
    aspects.pop();
    if (aspect->shutdown)
      aspect->shutdown(aspect->data);
  }
}

bool startAspect(const AspectText &text, Message &error) {
  weft_aspect *const aspect = newAspect(text.name, text.options, error);
  if (!aspect)
    return false;
  AspectInit *const builtIn = findBuiltIn(aspect->name);
  AspectInit *const init = builtIn ? builtIn : loadAspect(aspect->name, error);
  if (!init)
    return false;
  weft_error reason{"it rejected its options"};
  if (!init(aspect, &reason))
    return error.fail("%s: %s", aspect->name, reason.message);
  // Exit handlers run in reverse, so this one precedes the destructors of the aspect's objects.
  if (!builtIn)
    platform::runAtExit([](void * /*unused*/) { shutDownLoadedAspects(); });
  return (builtIn ? running : loaded)->push(aspect) || error.fail("out of memory");
}

} // namespace

weft_aspect *newAspect(std::string_view name, std::string_view options, Message &error) {
  Array<AspectOption> items;
  if (!splitOptions(options, items, error))
    return nullptr;
  auto *const kept = create<KeptAspect>();
  const char *const keptName = keepUnquoted(name);
  const char *const text = keepText(options);
  if (!kept || !keptName || !text || !keepOptions(*kept, items.span()) || !keepArguments(*kept)) {
    error.fail("out of memory");
    return nullptr;
  }
  platform::showToLeakChecks(kept->aspect);
  kept->aspect = {.name = keptName,
                  .text = text,
                  .pointcut = kept->pointcut.data(),
                  .options = kept->options.data(),
                  .option_count = kept->options.size(),
                  .program = programPath(),
                  .argc = static_cast<int>(kept->arguments.size() - 1),
                  .argv = kept->arguments.data()};
  return &kept->aspect;
}

void startAspects(const char *setting, void (*refuse)(Message &)) {
  Array<AspectText> texts;
  if (Message error; !splitAspects(setting, texts, error))
    return refuse(error);
  for (const AspectText &text : texts)
    if (Message error; !startAspect(text, error))
      refuse(error);
}

void shutDownLoadedAspects() { shutDown(*loaded); }

void shutDownAspects() {
  shutDownLoadedAspects();
  shutDown(*running);
}

} // namespace weft
