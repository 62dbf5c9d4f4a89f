#include "tools/weft/ProfileNames.h"

#include "common/abi/Site.h"
#include "common/profile/BuildHash.h"

#include <fmt/core.h>

#include <filesystem>
#include <sys/auxv.h>

namespace weft {
namespace {

using codemap::ElfFile;

// The hash of a 32-bit file cannot be worked out here.
bool isBuild(const ElfFile &binary, std::uint64_t build) {
  return binary.bytes()[EI_CLASS] != ELFCLASS64 || profile::buildOfFile(binary.bytes()) == build;
}

} // namespace

std::unique_ptr<ElfFile> ProfileNames::open(const profile::FileRecord &file,
                                            const std::string &path) {
  std::string error;
  if (!file.isProgram && path.find('/') == std::string::npos) {
    const auto *const own = reinterpret_cast<const void *>(getauxval(AT_SYSINFO_EHDR));
    const std::string_view bytes = own ? profile::wholeVdso(own) : "";
    return profile::buildOfFile(bytes) == file.build ? ElfFile::inMemory(bytes, path, error)
                                                     : nullptr;
  }
  for (const std::string &place : {path, fmt::format("/proc/{}/exe", liveProcess_)})
    if (std::error_code ignored; std::filesystem::is_regular_file(place, ignored))
      if (auto binary = ElfFile::open(place, error); binary && isBuild(*binary, file.build))
        return binary;
  problems_.insert(path + " was replaced, deleted or out of reach, so only its woven functions "
                          "have names");
  return nullptr;
}

void ProfileNames::name(const profile::FileRecord &file, const char *path, std::uint64_t address,
                        Array<FunctionFacts> &functions) {
  const auto [entry, isNew] = maps_.try_emplace({file.build, path});
  if (isNew)
    if (auto binary = open(file, path)) {
      // Unpacking the C library's debug file would take longer than all the rest.
      const bool onlySymbols = !file.isProgram && !binary->section(SiteSection);
      entry->second = std::make_unique<codemap::CodeMap>(std::move(binary), "", onlySymbols);
    }
  if (!entry->second)
    return;
  entry->second->stackAt(address, frames_);
  for (const codemap::Frame &frame : frames_) {
    const codemap::Function &function = *frame.region->function;
    FunctionFacts facts = function.info().facts();
    // Generated code has the facts of the function that it serves.
    if (function.symbol().starts_with("__weft_") && !function.symbol().starts_with("__weft_body."))
      facts.symbol = function.symbol().c_str();
    functions.push(facts);
  }
}

profile::Namer ProfileNames::namer() {
  return {[](const profile::FileRecord &file, const char *path, std::uint64_t address,
             Array<FunctionFacts> &functions, void *self) {
            static_cast<ProfileNames *>(self)->name(file, path, address, functions);
          },
          this};
}

std::vector<const char *> ProfileNames::problems() {
  for (const auto &[key, map] : maps_)
    if (map && !map->problems().fault.empty())
      problems_.insert(map->problems().fault);
  std::vector<const char *> texts;
  texts.reserve(problems_.size());
  for (const std::string &problem : problems_)
    texts.push_back(problem.c_str());
  return texts;
}

} // namespace weft
