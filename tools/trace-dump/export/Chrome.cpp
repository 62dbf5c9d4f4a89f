// Chrome's Trace Event JSON. Calls are pairs of B and E events, whose order says how they nest even
// where times are equal.
#include "tools/cli/Text.h"
#include "tools/trace-dump/Names.h"
#include "tools/trace-dump/export/Formats.h"
#include "tools/trace-dump/export/Timeline.h"

namespace weft::dump {
namespace {

class Chrome : public Timeline {
public:
  Chrome(const reader::Trace &trace, cli::Output &out)
      : out_(out),
        names_(trace, [names = distinctNames(trace)](const reader::Function &function) mutable {
          return cli::jsonString(names[function]);
        }) {}

private:
  void addProcess(const Track &track, std::uint32_t pid) override {
    addName("process_name", track, pid, pid);
  }

  void addThread(const Track &track, std::uint32_t pid, std::uint32_t tid) override {
    addName("thread_name", track, pid, tid);
  }

  void addName(std::string_view kind, const Track &track, std::uint32_t pid, std::uint32_t tid) {
    // One of these comes before any other event.
    out_ << std::exchange(separator_, ",\n");
    out_.print(R"({{"pid":{},"tid":{},"ph":"M","name":"{}","args":{{"name":{}}}}})", pid, tid, kind,
               cli::jsonString(track.name));
  }

  void selectThread(const Track & /*track*/, std::uint32_t pid, std::uint32_t tid) override {
    opening_ = fmt::format(",\n{{\"pid\":{},\"tid\":{},\"ts\":", pid, tid);
  }

  void beginCall(std::uint64_t ns, const reader::Function &function, Details details) override {
    write(ns, R"(,"ph":"B","name":)", names_[function], details);
  }

  // The format needs no name here, but some viewers do.
  void endCall(std::uint64_t ns, const reader::Function &function, Details details) override {
    write(ns, R"(,"ph":"E","name":)", names_[function], details);
  }

  void instant(std::uint64_t ns, const std::string &name, Details details) override {
    write(ns, R"(,"ph":"i","s":"t","name":)", cli::jsonString(name), details);
  }

  void count(std::uint64_t ns, const Track &track, double value) override {
    const std::string number = fmt::format("{}", value);
    const Detail detail{"value", number};
    write(ns, R"(,"ph":"C","name":)", cli::jsonString(track.name), {&detail, 1});
  }

  void span(std::uint64_t ns, const Track &track, bool begins) override {
    write(ns,
          fmt::format(R"(,"ph":"{}","cat":"span","id2":{{"local":"{}"}},"name":)",
                      begins ? 'b' : 'e', track.id),
          cli::jsonString(track.name), {});
  }

  void write(std::uint64_t ns, std::string_view phase, std::string_view name, Details details) {
    // Times are microseconds.
    const auto digit = [&](unsigned unit) { return static_cast<char>('0' + ns / unit % 10); };
    const char fraction[] = {'.', digit(100), digit(10), digit(1)};
    out_ << opening_ << ns / 1000 << std::string_view(fraction, sizeof fraction) << phase << name;
    std::string_view before = R"(,"args":{")";
    for (const Detail &detail : details)
      out_ << std::exchange(before, ",\"") << detail.name << "\":" << detail.json;
    if (!details.empty())
      out_ << '}';
    out_ << '}';
  }

  cli::Output &out_;
  NameCache names_;
  std::string opening_;
  std::string_view separator_ = "\n";
};

} // namespace

void exportChrome(Query &query, cli::Output &out) {
  out << R"({"displayTimeUnit":"ns","traceEvents":[)";
  Chrome chrome(query.trace(), out);
  query.walk(chrome, &out);
  query.setSelectedAny(!chrome.isEmpty());
  out << "\n]}\n";
}

} // namespace weft::dump
