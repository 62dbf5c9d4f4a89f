// Makes the bytes of a trace file's blocks. Where they go is the caller's business.
#pragma once

#include "common/abi/FunctionFacts.h"
#include "common/format/ChunkEncoder.h"

#include <string_view>

struct ZSTD_CCtx_s;

namespace weft::format {

FileHeader newFileHeader();

// Each call adds one whole block to bytes().
class BlockBuilder {
public:
  // `texts` are the ones that follow a ProcessHeader, with their zero bytes.
  void addProcess(const ProcessHeader &process, std::string_view texts);
  void addClock(const ClockSample &sample);
  void addEnd(const ProcessEnd &end);
  void addHookCost(const HookCost &cost);
  void addDrops(std::span<const std::uint8_t> records);
  void addBufferFile(std::uint64_t token, std::string_view name);
  // Fills in the header's stored sizes.
  void addChunk(EncodedChunk &chunk);

  // A Functions block is made in three steps. Many functions are split over several blocks.
  void beginFunctions(std::string_view binary, bool isProgram);
  void addFunction(std::uint32_t id, const FunctionFacts &facts);
  void endFunctions();

  std::span<const std::uint8_t> bytes() const { return bytes_.span(); }
  void clear() { bytes_.clear(); }
  // Memory ran out, and bytes() must not be used.
  bool failed() const { return failed_ || bytes_.failed() || functions_.failed(); }

private:
  enum class Content { Repetitive, Noisy, Bulky };

  void addBlock(BlockType type, std::span<const std::uint8_t> payload);
  std::size_t beginBlock();
  void endBlock(std::size_t start, BlockType type);
  std::uint32_t compress(std::span<const std::uint8_t> input, Content content);

  Array<std::uint8_t> bytes_;
  Array<std::uint8_t> functions_;
  std::size_t functionsPrefix_ = 0;
  // zstd works in this memory, because it would otherwise call the program's malloc.
  Array<std::uint64_t> workspace_;
  ZSTD_CCtx_s *compressor_ = nullptr;
  bool failed_ = false;
};

} // namespace weft::format
