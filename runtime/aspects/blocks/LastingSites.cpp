#include "runtime/aspects/blocks/LastingSites.h"

#include "runtime/core/Binaries.h"
#include "runtime/platform/Loader.h"
#include "runtime/support/ByFunction.h"

namespace weft {
namespace {

// The texts follow.
struct Copy {
  Site site;
  SiteState state;
};

constinit ByFunction<const Copy> copies;

void pointAt(Relative &field, const void *target) {
  field.offset = static_cast<std::int32_t>(static_cast<const char *>(target) -
                                           reinterpret_cast<const char *>(&field));
}

const Copy *copyOf(const Site &site) {
  std::size_t size = sizeof(Copy);
  for (const Relative &text : site.texts)
    size += std::strlen(text.get()) + 1;
  void *const memory = resizeMemory(nullptr, 0, size);
  if (!memory)
    return nullptr;
  auto *const copy = new (memory) Copy{.site = {.line = site.line, .flags = site.flags}};
  copy->state.id = stateOf(site).id;
  pointAt(copy->site.state, &copy->state);
  auto *next = reinterpret_cast<char *>(copy + 1);
  for (std::size_t index = 0; index < FunctionTexts.size(); ++index) {
    pointAt(copy->site.texts[index], next);
    next = std::ranges::copy(std::string_view(site.texts[index].get()), next).out;
    *next++ = '\0';
  }
  const Copy *const kept = copies.add(copy->state.id, copy);
  if (kept != copy)
    releaseMemory(memory, size);
  return kept;
}

} // namespace

const Site *lastingSite(const Site &site) {
  const Copy *copy = copies.find(stateOf(site).id);
  if (!copy && !*platform::pathOfBinaryAt(&site))
    return &site;
  return copy || (copy = copyOf(site)) ? &copy->site : nullptr;
}

const Site *currentSite(const Site *lasting) {
  const std::uint32_t id = stateOf(*lasting).id;
  const Site *const site = copies.find(id) ? findSite(id) : nullptr;
  const char *const path = site ? platform::pathOfBinaryAt(site) : nullptr;
  const Binary *const binary = path ? findBinary(*site) : nullptr;
  return binary && binary->idOf(*site) == id && std::strcmp(binary->path, path) == 0 ? site
                                                                                     : lasting;
}

} // namespace weft
