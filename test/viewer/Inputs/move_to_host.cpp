// Makes a trace look as if pid 1 had recorded it on a host that was booted NS earlier:
//   move_to_host TRACE HOST NS
#include "common/format/Format.h"

#include <cstring>
#include <fstream>
#include <iterator>
#include <string>

using namespace weft::format;

template <class T, class Change> void change(std::string &bytes, Change change) {
  T object;
  std::memcpy(&object, bytes.data(), sizeof object);
  change(object);
  std::memcpy(bytes.data(), &object, sizeof object);
}

int main(int /*argc*/, char **argv) {
  std::ifstream input(argv[1]);
  const std::string old(std::istreambuf_iterator<char>(input), {});
  const std::uint64_t earlierNs = std::stoull(argv[3]);
  std::string file = old.substr(0, sizeof(FileHeader));
  for (std::size_t at = file.size(); at < old.size();) {
    BlockHeader header;
    std::memcpy(&header, &old[at], sizeof header);
    std::string payload = old.substr(at + sizeof header, header.size);
    at += sizeof header + header.size;
    if (header.type == BlockType::Clock)
      change<ClockSample>(payload, [&](ClockSample &sample) { sample.monotonicNs += earlierNs; });
    if (header.type == BlockType::Process) {
      change<ProcessHeader>(payload, [&](ProcessHeader &process) {
        process.start.monotonicNs += earlierNs;
        process.run = process.pid = 1;
      });
      payload.replace(sizeof(ProcessHeader), std::strlen(&payload[sizeof(ProcessHeader)]), argv[2]);
    }
    header.size = payload.size();
    header.payloadChecksum =
        checksum({reinterpret_cast<const std::uint8_t *>(payload.data()), payload.size()});
    header.headerChecksum = headerChecksum(header);
    file.append(reinterpret_cast<const char *>(&header), sizeof header).append(payload);
  }
  change<FileHeader>(file, [&](FileHeader &header) { header.finishedSize = file.size(); });
  std::ofstream(argv[1]) << file;
}
