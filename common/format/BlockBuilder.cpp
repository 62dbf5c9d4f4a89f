#include "common/format/BlockBuilder.h"

#include "common/support/Varint.h"

#define ZSTD_STATIC_LINKING_ONLY
#include <zstd.h>

namespace weft::format {
namespace {

constexpr int CompressionLevel = 1;
constexpr std::size_t FunctionsBlockBytes = 1 << 20;

std::span<const std::uint8_t> textBytes(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t *>(text.data()), text.size()};
}

BlockHeader blockHeader(BlockType type, std::uint32_t size, std::uint32_t payloadChecksum) {
  BlockHeader header{BlockMarker, type, size, payloadChecksum};
  header.headerChecksum = headerChecksum(header);
  return header;
}

} // namespace

FileHeader newFileHeader() {
  FileHeader header{.version = Version, .state = FileState::Recording};
  std::ranges::copy(Magic, header.magic);
  return header;
}

void BlockBuilder::addProcess(const ProcessHeader &process, std::string_view texts) {
  const std::size_t start = beginBlock();
  bytes_.append(bytesOf(process));
  bytes_.append(textBytes(texts));
  endBlock(start, BlockType::Process);
}

void BlockBuilder::addClock(const ClockSample &sample) {
  addBlock(BlockType::Clock, bytesOf(sample));
}

void BlockBuilder::addEnd(const ProcessEnd &end) { addBlock(BlockType::End, bytesOf(end)); }

void BlockBuilder::addHookCost(const HookCost &cost) {
  addBlock(BlockType::HookCost, bytesOf(cost));
}

void BlockBuilder::addDrops(std::span<const std::uint8_t> records) {
  addBlock(BlockType::Drops, records);
}

void BlockBuilder::addBufferFile(std::uint64_t token, std::string_view name) {
  const std::size_t start = beginBlock();
  bytes_.append(bytesOf(token));
  bytes_.append(textBytes(name));
  bytes_.push(0);
  endBlock(start, BlockType::BufferFile);
}

void BlockBuilder::addChunk(EncodedChunk &chunk) {
  const std::size_t start = beginBlock();
  bytes_.append(bytesOf(chunk.header));
  for (std::size_t column = 0; column < ColumnCount; ++column)
    chunk.header.storedSize[column] =
        compress(chunk.columns[column].span(), column == Times  ? Content::Noisy
                                               : column == Data ? Content::Bulky
                                                                : Content::Repetitive);
  if (!failed())
    std::ranges::copy(bytesOf(chunk.header), &bytes_[start + sizeof(BlockHeader)]);
  endBlock(start, BlockType::Chunk);
}

void BlockBuilder::beginFunctions(std::string_view binary, bool isProgram) {
  functions_.clear();
  functions_.append(textBytes(binary));
  functions_.push(0);
  functions_.push(isProgram);
  functionsPrefix_ = functions_.size();
}

void BlockBuilder::addFunction(std::uint32_t id, const FunctionFacts &facts) {
  for (const std::uint32_t number : {id, facts.flags, facts.line})
    appendVarint(functions_, number);
  for (const auto field : FunctionTexts)
    if (isInTraces(field, facts.flags))
      functions_.append(textBytes({facts.*field, std::strlen(facts.*field) + 1}));
  if (functions_.size() >= FunctionsBlockBytes)
    endFunctions();
}

void BlockBuilder::endFunctions() {
  if (functions_.size() == functionsPrefix_)
    return;
  const std::size_t start = beginBlock();
  compress(functions_.span(), Content::Repetitive);
  endBlock(start, BlockType::Functions);
  functions_.resize(functionsPrefix_);
}

void BlockBuilder::addBlock(BlockType type, std::span<const std::uint8_t> payload) {
  const std::size_t start = beginBlock();
  bytes_.append(payload);
  endBlock(start, type);
}

std::size_t BlockBuilder::beginBlock() {
  const std::size_t start = bytes_.size();
  bytes_.resize(start + sizeof(BlockHeader));
  return start;
}

void BlockBuilder::endBlock(std::size_t start, BlockType type) {
  if (failed())
    return;
  const auto payload = bytes().subspan(start + sizeof(BlockHeader));
  const BlockHeader header =
      blockHeader(type, static_cast<std::uint32_t>(payload.size()), checksum(payload));
  std::ranges::copy(bytesOf(header), &bytes_[start]);
}

// Returns the size of the frame that it added.
std::uint32_t BlockBuilder::compress(std::span<const std::uint8_t> input, Content content) {
  if (input.empty())
    return 0;
  if (!compressor_ && workspace_.resize(ZSTD_estimateCCtxSize(CompressionLevel) / 8 + 1))
    compressor_ = ZSTD_initStaticCCtx(workspace_.data(), workspace_.size() * 8);
  const std::size_t room = ZSTD_compressBound(input.size());
  if (!compressor_ || !bytes_.reserveMore(room)) {
    failed_ = true;
    return 0;
  }
  // Noise is full of short chance matches, which cost more time and bytes than they save. Taking
  // long strides leaves it to the entropy coder.
  const bool noisy = content == Content::Noisy;
  // Values are many times the other columns' size, and coding each byte would hold the program up.
  const bool bulky = content == Content::Bulky;
  ZSTD_CCtx_setParameter(compressor_, ZSTD_c_compressionLevel, CompressionLevel);
  ZSTD_CCtx_setParameter(compressor_, ZSTD_c_targetLength, noisy ? 4096 : bulky ? 16 : 0);
  ZSTD_CCtx_setParameter(compressor_, ZSTD_c_literalCompressionMode,
                         bulky ? ZSTD_ps_disable : ZSTD_ps_enable);
  const std::size_t size =
      ZSTD_compress2(compressor_, bytes_.end(), room, input.data(), input.size());
  if (ZSTD_isError(size)) {
    failed_ = true;
    return 0;
  }
  bytes_.resize(bytes_.size() + size);
  return static_cast<std::uint32_t>(size);
}

} // namespace weft::format
