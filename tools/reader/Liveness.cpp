#include "tools/reader/Liveness.h"

#include <atomic>
#include <chrono>
#include <cstring>
#include <filesystem>
#include <thread>

namespace weft::reader {
namespace {

using namespace std::chrono;

// The writer puts it among the first blocks.
Bytes bufferFileBlockOf(const File &trace) {
  constexpr int FirstBlocks = 8;
  BlockScanner scanner(trace);
  Bytes payload;
  for (int index = 0; index < FirstBlocks; ++index) {
    const std::optional<Block> block = scanner.next(trace.size());
    if (!block)
      break;
    if (block->type == format::BlockType::BufferFile && readPayload(trace, block->place, payload))
      return payload;
  }
  return {};
}

} // namespace

BufferFile openBufferFile(const File &trace) {
  const Bytes block = bufferFileBlockOf(trace);
  std::uint64_t token = 0;
  if (block.size() <= sizeof token)
    return {};
  std::memcpy(&token, block.data(), sizeof token);
  const std::filesystem::path name = std::string(block.begin() + sizeof token, block.end() - 1);
  std::error_code ignored;
  const std::filesystem::path real = std::filesystem::is_symlink(trace.path(), ignored)
                                         ? std::filesystem::canonical(trace.path(), ignored)
                                         : std::filesystem::path(trace.path());
  BufferFile buffers{.path = real.parent_path() / name.filename()};
  try {
    auto file = std::make_unique<File>(buffers.path);
    if (file->readObject(0, buffers.header) && buffers.header.token == token &&
        std::ranges::equal(buffers.header.magic, format::BufferFileMagic))
      buffers.file = std::move(file);
  } catch (const OutOfDescriptors &) {
    throw;
  } catch (const Error &) { // NOLINT(bugprone-empty-catch): the caller says that it is missing
  }
  return buffers;
}

void awaitWriter(const File &trace) {
  // A writer that is stopped costs this once, however many traces it has.
  constexpr auto Patience = 2s;
  static std::atomic<steady_clock::time_point> gaveUpAt;
  const auto processLives = [&] {
    const BufferFile buffers = openBufferFile(trace);
    return buffers.file && buffers.file->isLocked();
  };
  auto lastGrowth = steady_clock::now();
  if (lastGrowth - gaveUpAt.load() < Patience)
    return;
  for (std::uint64_t size = 0; trace.isLocked() && !processLives();
       std::this_thread::sleep_for(1ms)) {
    if (std::exchange(size, trace.size()) != trace.size()) {
      lastGrowth = steady_clock::now();
    } else if (steady_clock::now() - lastGrowth > Patience) {
      gaveUpAt = steady_clock::now();
      return;
    }
  }
}

std::uint64_t ageOf(const Recording &recording) {
  const std::uint64_t nowNs = nanoseconds(steady_clock::now().time_since_epoch()).count();
  return nowNs - std::min(nowNs, recording.start.monotonicNs);
}

} // namespace weft::reader
