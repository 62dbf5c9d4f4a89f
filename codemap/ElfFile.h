// A linked ELF file: its code sections, its symbols and what identifies its build.
#pragma once

#include "codemap/Region.h"

#include <optional>
#include <string_view>
#include <vector>

namespace llvm {
class MemoryBuffer;
namespace object {
class ObjectFile;
} // namespace object
} // namespace llvm

namespace weft::codemap {

struct CodeSection {
  Range range;
  std::string_view name;
};

struct Symbol {
  Range range; // empty if the symbol has no size
  std::string_view name;
  int rank; // of several names for one address, the lowest is the best known
};

// What .gnu_debuglink holds.
struct DebugLink {
  std::string name;
  std::uint32_t checksum;
};

// What .gnu_debugaltlink holds: the file to which dwz moved what several binaries share.
struct SharedLink {
  std::string path;
  std::string buildId;
};

class ElfFile {
public:
  // These return null and set `error` if it is not an executable or a shared library.
  static std::unique_ptr<ElfFile> open(const std::string &path, std::string &error);
  // The bytes must outlast it.
  static std::unique_ptr<ElfFile> inMemory(std::string_view bytes, const std::string &name,
                                           std::string &error);
  // Takes any type of ELF file.
  static std::unique_ptr<ElfFile> openAny(const std::string &path, std::string &error);
  ~ElfFile();

  const std::string &path() const { return path_; }
  std::string_view bytes() const;
  const llvm::object::ObjectFile &object() const { return *object_; }

  // Sorted and disjoint.
  std::span<const CodeSection> code() const { return code_; }
  bool isProgram() const { return isProgram_; }
  bool hasDwarf() const;
  bool hasSymbolTable() const;
  // Of functions, from the symbol table or else the dynamic one. Sets `error` if it is damaged.
  std::vector<Symbol> symbols(std::string &error) const;

  std::optional<std::string_view> section(std::string_view name) const;
  std::uint64_t sectionAddress(std::string_view name) const; // zero if there is none
  // The C string at an address, or nothing.
  std::string_view textAt(std::uint64_t address) const;

  std::string buildId() const; // in hexadecimal, or empty
  std::optional<DebugLink> debugLink() const;
  std::optional<SharedLink> sharedLink() const;
  std::uint32_t checksum() const;

private:
  ElfFile() = default;
  static std::unique_ptr<ElfFile> parse(std::unique_ptr<llvm::MemoryBuffer> buffer,
                                        const std::string &path, std::string &error);
  void findCode();

  std::string path_;
  std::unique_ptr<llvm::MemoryBuffer> buffer_;
  std::unique_ptr<llvm::object::ObjectFile> object_;
  std::vector<CodeSection> code_;
  bool isProgram_ = false;
};

} // namespace weft::codemap
