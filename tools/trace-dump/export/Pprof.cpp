// pprof: a gzipped Profile message with a sample for each path. Field numbers are profile.proto's.
#include "tools/cli/Text.h"
#include "tools/trace-dump/export/Formats.h"
#include "tools/trace-dump/export/Paths.h"

#include <array>
#include <map>

#include <protozero/pbf_writer.hpp>
#include <zlib.h>

namespace weft::dump {
namespace {

using Message = protozero::pbf_writer;

namespace profile {
constexpr unsigned SampleType = 1, Sample = 2, Mapping = 3, Location = 4, Function = 5, String = 6,
                   TimeNanos = 9, DurationNanos = 10, Comment = 13, DefaultSampleType = 14;
}
namespace valueType {
constexpr unsigned Type = 1, Unit = 2;
}
namespace sample {
constexpr unsigned LocationIds = 1, Values = 2, Label = 3;
}
namespace label {
constexpr unsigned Key = 1, Text = 2;
}
namespace mapping {
constexpr unsigned Id = 1, FileName = 5, HasFunctions = 7, HasFileNames = 8, HasLineNumbers = 9;
}
namespace location {
constexpr unsigned Id = 1, MappingId = 2, Line = 4;
}
namespace line {
constexpr unsigned FunctionId = 1, Number = 2;
}
namespace function {
constexpr unsigned Id = 1, Name = 2, SystemName = 3, FileName = 4, StartLine = 5;
}

class Gzip {
public:
  explicit Gzip(cli::Output &out) : out_(out) {
    constexpr int WithGzipHeader = 16, MemoryLevel = 8;
    if (deflateInit2(&stream_, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + WithGzipHeader, MemoryLevel,
                     Z_DEFAULT_STRATEGY) != Z_OK)
      throw std::bad_alloc();
  }
  Gzip(const Gzip &) = delete;
  Gzip &operator=(const Gzip &) = delete;
  ~Gzip() { deflateEnd(&stream_); }

  // Empties `bytes`. `flush` is zlib's.
  void take(std::string &bytes, int flush) {
    stream_.next_in = reinterpret_cast<Bytef *>(bytes.data());
    stream_.avail_in = bytes.size();
    do {
      std::array<char, 16384> packed;
      stream_.next_out = reinterpret_cast<Bytef *>(packed.data());
      stream_.avail_out = packed.size();
      deflate(&stream_, flush);
      out_ << std::string_view(packed.data(), packed.size() - stream_.avail_out);
    } while (stream_.avail_out == 0);
    bytes.clear();
  }

private:
  cli::Output &out_;
  z_stream stream_{};
};

// A message's fields may come in any order, so each string and function is written when it is first
// needed, and nothing is held back.
class Profile {
public:
  Profile(Query &query, Paths &paths, cli::Output &out)
      : query_(query), paths_(paths), gzip_(out), isDescribed_(paths.standIn().index + 1) {}

  void write() {
    addHeader();
    std::vector<std::uint32_t> path;
    paths_.forEachNode([&](const CallTree::Node &node, std::uint32_t depth) {
      path.resize(depth);
      path.push_back(idOf(*node.function));
      addSample(node, path);
      if (bytes_.size() > 65536)
        gzip_.take(bytes_, Z_NO_FLUSH);
    });
    gzip_.take(bytes_, Z_FINISH);
  }

private:
  // It adds a field to the profile, so call it while no part of that is open.
  std::uint64_t addString(std::string_view text) {
    profile_.add_string(profile::String, cli::terminalText(text));
    return strings_++;
  }

  void addHeader() {
    addString("");
    addSampleType("calls", "count");
    profile_.add_uint64(profile::DefaultSampleType, addSampleType("time", "nanoseconds"));
    const reader::Process &first = query_.trace().processes().front();
    profile_.add_uint64(profile::TimeNanos, first.startUnixNs);
    profile_.add_uint64(profile::DurationNanos, query_.endNs());
    mappingOf(first.program); // pprof takes the first for the program
    for (const std::string &line : remarksOn(query_, HookShare(query_.trace()).add(paths_.nodes())))
      profile_.add_uint64(profile::Comment, addString(line));
    if (paths_.hasEstimates())
      profile_.add_uint64(profile::Comment, addString(EstimatesNotice));
    estimated_ = {addString("timing"), addString("estimated")};
    distorted_ = {addString("hooks"), addString("distorted")};
    dropped_ = {addString("recording"), addString("dropped")};
  }

  std::uint64_t addSampleType(std::string_view type, std::string_view unit) {
    const std::uint64_t typeIndex = addString(type), unitIndex = addString(unit);
    Message message(profile_, profile::SampleType);
    message.add_uint64(valueType::Type, typeIndex);
    message.add_uint64(valueType::Unit, unitIndex);
    return typeIndex;
  }

  std::uint64_t mappingOf(std::string_view binary) {
    const auto [entry, isNew] = mappings_.try_emplace(binary, mappings_.size() + 1);
    if (isNew) {
      const std::uint64_t name = addString(binary);
      Message message(profile_, profile::Mapping);
      message.add_uint64(mapping::Id, entry->second);
      message.add_uint64(mapping::FileName, name);
      // These keep pprof from looking for the binary.
      for (const unsigned field :
           {mapping::HasFunctions, mapping::HasFileNames, mapping::HasLineNumbers})
        message.add_bool(field, true);
    }
    return entry->second;
  }

  // Of the function, and of its one location.
  std::uint32_t idOf(const reader::Function &function) {
    const std::uint32_t id = function.index + 1;
    if (!isDescribed_[function.index]) {
      isDescribed_[function.index] = true;
      addFunction(id, function);
      addLocation(id, function);
    }
    return id;
  }

  void addFunction(std::uint32_t id, const reader::Function &described) {
    const std::uint64_t name = addString(paths_.nameOf(described)),
                        symbol = addString(described.symbol), file = addString(described.file);
    Message message(profile_, profile::Function);
    message.add_uint64(function::Id, id);
    message.add_uint64(function::Name, name);
    message.add_uint64(function::SystemName, symbol);
    message.add_uint64(function::FileName, file);
    message.add_uint64(function::StartLine, described.line);
  }

  void addLocation(std::uint32_t id, const reader::Function &function) {
    const std::uint64_t binary = mappingOf(function.binary);
    Message message(profile_, profile::Location);
    message.add_uint64(location::Id, id);
    message.add_uint64(location::MappingId, binary);
    Message place(message, location::Line);
    place.add_uint64(line::FunctionId, id);
    place.add_uint64(line::Number, function.line);
  }

  void addSample(const CallTree::Node &node, const std::vector<std::uint32_t> &path) {
    Message message(profile_, profile::Sample);
    message.add_packed_uint32(sample::LocationIds, path.rbegin(), path.rend());
    const std::array values{node.calls, node.selfNs};
    message.add_packed_uint64(sample::Values, values.begin(), values.end());
    for (const auto &[applies, texts] : {std::pair(node.estimated, estimated_),
                                         {isSelfDistorted(node), distorted_},
                                         {query_.drops().has(*node.function), dropped_}})
      if (applies) {
        Message mark(message, sample::Label);
        mark.add_uint64(label::Key, texts.first);
        mark.add_uint64(label::Text, texts.second);
      }
  }

  Query &query_;
  Paths &paths_;
  Gzip gzip_;
  std::string bytes_;
  Message profile_{bytes_};
  std::vector<bool> isDescribed_;
  std::map<std::string_view, std::uint64_t> mappings_;
  std::uint64_t strings_ = 0;
  // The strings of the labels: a key and its text.
  std::pair<std::uint64_t, std::uint64_t> estimated_, distorted_, dropped_;
};

} // namespace

void exportPprof(Query &query, cli::Output &out) {
  Paths paths(query.trace());
  query.walk(paths);
  Profile(query, paths, out).write();
  paths.warnIfCut(query);
}

} // namespace weft::dump
