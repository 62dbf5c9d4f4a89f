#include "codemap/process/LoadedBinary.h"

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

} // namespace

constinit std::mutex mapMutex;

// The loader's name can be empty, or relative to a folder that the program has left.
LoadedBinary::LoadedBinary(Image image, std::span<const Mapping> mappings)
    : image_(std::move(image)), path_(image_.name) {
  if (const Mapping *mapping = holding(mappings, image_.range.start))
    atLoad_ = *mapping;
  if (!path_.starts_with('/') && !atLoad_.path.empty())
    path_ = atLoad_.path;
  described_ = {.path = path_.c_str(),
                .bias = image_.bias,
                .start = static_cast<std::uintptr_t>(image_.range.start),
                .size = static_cast<std::size_t>(image_.range.size()),
                .is_program = image_.isProgram};
}

std::unique_ptr<ElfFile> LoadedBinary::openFile() {
  if (hasInode(atLoad_.path, atLoad_.inode))
    return ElfFile::open(atLoad_.path, openError_);
  const std::vector<Mapping> mappings = readMappings(image_.range.end);
  const Mapping *mapping = holding(mappings, image_.range.start);
  if (!mapping) {
    openError_ = "cannot tell which file " + path_ + " was loaded from; is /proc mounted?";
    return nullptr;
  }
  // The kernel's own library has no file, but all of it is in memory.
  if (mapping->range.start == getauxval(AT_SYSINFO_EHDR))
    return ElfFile::inMemory(
        {reinterpret_cast<const char *>(mapping->range.start), mapping->range.size()}, path_,
        openError_);
  if (!mapping->deleted)
    return ElfFile::open(mapping->path, openError_);
  for (const std::string &path : {image_.name, std::string("/proc/thread-self/exe")})
    if (hasInode(path, mapping->inode))
      return ElfFile::open(path, openError_);
  openError_ = path_ + " was replaced or deleted after it was loaded; start the program again";
  return nullptr;
}

CodeMap *LoadedBinary::map() {
  if (!map_ && openError_.empty())
    if (auto file = openFile())
      map_ = std::make_unique<CodeMap>(std::move(file));
  return map_.get();
}

const weft_code_function *LoadedBinary::describe(const Function &function) {
  const auto [entry, isNew] = functions_.try_emplace(&function);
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

std::size_t LoadedBinary::lookUp(std::uintptr_t address, std::span<weft_code_frame> frames,
                                 std::string &error) {
  const std::scoped_lock lock(mapMutex);
  if (!map()) {
    error = openError_;
    return 0;
  }
  map_->stackAt(address - image_.bias, stack_);
  for (std::size_t index = 0; index < std::min(frames.size(), stack_.size()); ++index)
    frames[index] = {describe(*stack_[index].region->function), publicSource(stack_[index].source)};

  if (!stack_.empty())
    error = map_->problems().fault;
  else if (!holding(map_->binary().code(), address - image_.bias))
    error = "the address is outside the code of " + path_;
  else if (!map_->problems().summary().empty())
    error = "no function is known at the address: " + map_->problems().summary();
  else
    error = "the address is in padding or a linker's stub, between the functions of " + path_;
  return stack_.size();
}

std::vector<const Region *> LoadedBinary::outermost() {
  const std::scoped_lock lock(mapMutex);
  return map() ? map_->outermost() : std::vector<const Region *>{};
}

Problems LoadedBinary::problems() {
  const std::scoped_lock lock(mapMutex);
  return map() ? map_->problems() : Problems{.fault = openError_};
}

weft_code_region LoadedBinary::describe(const Region &region, std::vector<weft_code_line> &lines) {
  const std::scoped_lock lock(mapMutex);
  map_->linesOf(region, rows_);
  lines.resize(rows_.size());
  std::ranges::transform(rows_, lines.begin(), [&](const LineRow &row) {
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
