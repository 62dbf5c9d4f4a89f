// One binary of this process, and its code map in the terms of <weft/code.h>.
#pragma once

#include "codemap/CodeMap.h"
#include "codemap/process/Loader.h"

#include <weft/code.h>

#include <mutex>

namespace weft::codemap {

// Guards every code map and the list of binaries. Nobody holds it while calling a listener or
// waiting for the loader's lock. Nor is it held across fork: a child that finds it locked replaces
// it, and reads each binary afresh.
extern std::mutex mapMutex;

struct PublicBinary : weft_code_binary {
  class LoadedBinary *owner;
};

struct PublicFunction : weft_code_function {
  const FunctionInfo *info;
};

// What the loader lists about a binary. Equal images are one load of one build.
struct Image {
  Range range;
  std::uintptr_t bias = 0;
  ElfW(Dyn) *dynamic = nullptr;
  bool isProgram = false;
  std::string name;
  std::string headersAndNotes; // the build ID is among them

  bool operator==(const Image &other) const {
    return bias == other.bias && name == other.name && headersAndNotes == other.headersAndNotes;
  }
};

class LoadedBinary {
public:
  LoadedBinary(Image image, std::span<const Mapping> mappings);
  // For one that is not loaded.
  LoadedBinary(Image image, std::string_view file);
  ~LoadedBinary() { abandonIfTorn(); }

  const Image &image() const { return image_; }
  const weft_code_binary &described() const { return described_; }

  // These take mapMutex, and the first of them opens the file.
  std::string open(); // returns why it cannot be read, or nothing
  std::size_t lookUp(std::uintptr_t address, std::span<weft_code_frame> frames, std::string &error);
  std::vector<const Region *> outermost();
  Problems problems();
  // The result points into `lines`.
  weft_code_region describe(const Region &region, std::vector<weft_code_line> &lines);

  // Under the loader's lock.
  FinaliserWatch finaliser;
  bool unloadSent = false;

private:
  // What has been read so far.
  struct Contents {
    std::unique_ptr<CodeMap> map;
    std::string openError;
    std::unordered_map<const Function *, PublicFunction> functions;
    std::vector<Frame> stack;
    std::vector<LineRow> rows;
  };

  void abandonIfTorn();
  CodeMap *map();
  std::unique_ptr<ElfFile> openFile();
  const weft_code_function *describe(const Function &function);

  Image image_;
  Mapping atLoad_{};
  std::optional<std::string_view> file_;
  std::string path_;
  PublicBinary described_;
  std::unique_ptr<Contents> contents_ = std::make_unique<Contents>();
  unsigned tornForksSeen_;
};

} // namespace weft::codemap
