#include "codemap/process/LoadedBinary.h"

#include <utility>

#include <pthread.h>
#include <sys/auxv.h>
#include <sys/stat.h>

namespace weft::codemap {
namespace {

weft_code_source publicSource(const SourceLine &source) {
  return {source.file, source.line, source.column};
}

bool hasInode(const std::string &path, std::uint64_t inode) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && status.st_ino == inode;
}

// How many of the forks that led to this process came while another thread held mapMutex.
unsigned tornForks;

[[gnu::constructor]] void unlockInChildren() {
  pthread_atfork(nullptr, nullptr, [] {
    tornForks += !mapMutex.try_lock();
    new (&mapMutex) std::mutex;
  });
}

} // namespace

constinit std::mutex mapMutex;

// The loader's name can be empty, or relative to a folder that the program has left.
LoadedBinary::LoadedBinary(Image image, std::span<const Mapping> mappings)
    : image_(std::move(image)), path_(image_.name), tornForksSeen_(tornForks) {
  if (const Mapping *mapping = holding(mappings, image_.range.start))
    atLoad_ = *mapping;
  if (!path_.starts_with('/') && !atLoad_.path.empty())
    path_ = atLoad_.path;
  described_ = {{.path = path_.c_str(),
                 .bias = image_.bias,
                 .start = static_cast<std::uintptr_t>(image_.range.start),
                 .size = static_cast<std::size_t>(image_.range.size()),
                 .is_program = image_.isProgram},
                this};
}

LoadedBinary::LoadedBinary(Image image, std::string_view file)
    : LoadedBinary(std::move(image), std::span<const Mapping>()) {
  file_ = file;
}

// They may be half changed, and the program may still have pointers into them.
void LoadedBinary::abandonIfTorn() {
  if (std::exchange(tornForksSeen_, tornForks) != tornForks)
    new (&contents_) auto(std::make_unique<Contents>());
}

std::unique_ptr<ElfFile> LoadedBinary::openFile() {
  if (file_)
    return ElfFile::inMemory(*file_, path_, contents_->openError);
  if (hasInode(atLoad_.path, atLoad_.inode))
    return ElfFile::open(atLoad_.path, contents_->openError);
  const std::vector<Mapping> mappings = readMappings(image_.range.end);
  const Mapping *mapping = holding(mappings, image_.range.start);
  if (!mapping) {
    contents_->openError =
        "cannot tell which file " + path_ + " was loaded from; is /proc mounted?";
    return nullptr;
  }
  // The kernel's own library has no file, but all of it is in memory.
  if (mapping->range.start == getauxval(AT_SYSINFO_EHDR))
    return ElfFile::inMemory(
        {reinterpret_cast<const char *>(mapping->range.start), mapping->range.size()}, path_,
        contents_->openError);
  if (!mapping->deleted)
    return ElfFile::open(mapping->path, contents_->openError);
  for (const std::string &path : {image_.name, std::string("/proc/thread-self/exe")})
    if (hasInode(path, mapping->inode))
      return ElfFile::open(path, contents_->openError);
  contents_->openError =
      path_ + " was replaced or deleted after it was loaded; start the program again";
  return nullptr;
}

CodeMap *LoadedBinary::map() {
  abandonIfTorn();
  if (!contents_->map && contents_->openError.empty())
    if (auto file = openFile())
      contents_->map = std::make_unique<CodeMap>(std::move(file));
  return contents_->map.get();
}

const weft_code_function *LoadedBinary::describe(const Function &function) {
  const auto [entry, isNew] = contents_->functions.try_emplace(&function);
  if (isNew)
    entry->second = {{.name = function.info().name.c_str(),
                      .parameters = function.info().parameters.c_str(),
                      .symbol = function.symbol().c_str(),
                      .source = publicSource(function.source()),
                      .binary = &described_,
                      .is_generated = function.generated()},
                     &function.info()};
  return &entry->second;
}

std::string LoadedBinary::open() {
  const std::scoped_lock lock(mapMutex);
  return map() ? "" : contents_->openError;
}

std::size_t LoadedBinary::lookUp(std::uintptr_t address, std::span<weft_code_frame> frames,
                                 std::string &error) {
  const std::scoped_lock lock(mapMutex);
  if (!map()) {
    error = contents_->openError;
    return 0;
  }
  contents_->map->stackAt(address - image_.bias, contents_->stack);
  for (std::size_t index = 0; index < std::min(frames.size(), contents_->stack.size()); ++index)
    frames[index] = {describe(*contents_->stack[index].region->function),
                     publicSource(contents_->stack[index].source)};

  if (!contents_->stack.empty())
    error = contents_->map->problems().fault;
  else if (!holding(contents_->map->binary().code(), address - image_.bias))
    error = "the address is outside the code of " + path_;
  else if (!contents_->map->problems().summary().empty())
    error = "no function is known at the address: " + contents_->map->problems().summary();
  else
    error = "the address is in padding or a linker's stub, between the functions of " + path_;
  return contents_->stack.size();
}

std::vector<const Region *> LoadedBinary::outermost() {
  const std::scoped_lock lock(mapMutex);
  return map() ? contents_->map->outermost() : std::vector<const Region *>{};
}

Problems LoadedBinary::problems() {
  const std::scoped_lock lock(mapMutex);
  return map() ? contents_->map->problems() : Problems{.fault = contents_->openError};
}

weft_code_region LoadedBinary::describe(const Region &region, std::vector<weft_code_line> &lines) {
  const std::scoped_lock lock(mapMutex);
  contents_->map->linesOf(region, contents_->rows);
  lines.resize(contents_->rows.size());
  std::ranges::transform(contents_->rows, lines.begin(), [&](const LineRow &row) {
    return weft_code_line{static_cast<std::uintptr_t>(row.address + image_.bias),
                          publicSource(row.source)};
  });
  return {.start = static_cast<std::uintptr_t>(region.range.start + image_.bias),
          .size = static_cast<std::size_t>(region.range.size()),
          .function = describe(*region.function),
          .call = publicSource(region.call),
          .lines = lines.data(),
          .line_count = lines.size(),
          .is_alias = region.aliasOf != nullptr};
}

} // namespace weft::codemap
