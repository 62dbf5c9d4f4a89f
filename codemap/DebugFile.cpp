#include "codemap/DebugFile.h"

#include <cstdlib>
#include <filesystem>

namespace weft::codemap {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> debugRoots() {
  std::vector<fs::path> roots;
  if (const char *chosen = secure_getenv("WEFT_DEBUG_DIR"); chosen && *chosen)
    roots.emplace_back(chosen);
  roots.emplace_back("/usr/lib/debug");
  return roots;
}

std::vector<fs::path> placesOfBuild(const std::string &id) {
  std::vector<fs::path> places;
  if (id.size() > 2)
    for (const fs::path &root : debugRoots())
      places.push_back(root / ".build-id" / id.substr(0, 2) / (id.substr(2) + ".debug"));
  return places;
}

std::vector<fs::path> usualPlaces(const ElfFile &binary) {
  std::vector<fs::path> places = placesOfBuild(binary.buildId());
  std::error_code ignored;
  if (const auto link = binary.debugLink()) {
    const fs::path folder = fs::canonical(binary.path(), ignored).parent_path();
    places.push_back(folder / link->name);
    places.push_back(folder / ".debug" / link->name);
    for (const fs::path &root : debugRoots())
      places.push_back(root / folder.relative_path() / link->name);
  }
  std::erase_if(places, [&](const fs::path &place) {
    return !fs::exists(place, ignored) || fs::equivalent(place, binary.path(), ignored);
  });
  return places;
}

// Why `candidate` cannot be taken for the binary's debug file, or nothing.
std::string mismatch(const ElfFile &binary, const ElfFile &candidate) {
  const std::string id = binary.buildId();
  const std::string candidateId = candidate.buildId();
  const auto link = binary.debugLink();
  if (id.empty() && candidateId.empty() && !link)
    return "cannot tell whether " + candidate.path() + " belongs to " + binary.path() +
           "; link with -Wl,--build-id, or use objcopy --add-gnu-debuglink";
  if (id != candidateId || (id.empty() && link && link->checksum != candidate.checksum()))
    return candidate.path() + " is the debug file of another build than " + binary.path() +
           (id != candidateId ? " (the build IDs differ)" : " (the checksums differ)") +
           "; use the one that was made with this binary";
  return {};
}

} // namespace

std::unique_ptr<ElfFile> findDebugFile(const ElfFile &binary, const std::string &chosenPath,
                                       Problems &problems) {
  std::string firstError;
  for (const fs::path &place :
       chosenPath.empty() ? usualPlaces(binary) : std::vector<fs::path>{chosenPath}) {
    std::string error;
    auto candidate = ElfFile::open(place, error);
    if (candidate)
      error = mismatch(binary, *candidate);
    if (error.empty())
      return candidate;
    if (firstError.empty())
      firstError = error;
  }
  problems.addFault(firstError);
  return nullptr;
}

std::unique_ptr<ElfFile> findSharedFile(const ElfFile &dwarf, Problems &problems) {
  const auto link = dwarf.sharedLink();
  if (!link)
    return nullptr;
  std::error_code ignored;
  std::vector<fs::path> places = placesOfBuild(link->buildId);
  places.push_back(fs::canonical(dwarf.path(), ignored).parent_path() / link->path);
  for (const fs::path &place : places) {
    std::string error;
    if (auto file = ElfFile::openAny(place, error); file && file->buildId() == link->buildId)
      return file;
  }
  problems.addFault(places.back().string() + ", to which dwz moved some DWARF of " + dwarf.path() +
                    ", is missing or of another build; put the right one there");
  return nullptr;
}

} // namespace weft::codemap
