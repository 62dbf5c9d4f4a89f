#include "tools/trace-dump/diff/Run.h"

#include "common/format/Notes.h"
#include "tools/trace-dump/VisitorPair.h"

#include <bit>
#include <list>
#include <optional>
#include <unordered_map>

namespace weft::dump {
namespace {

// Statistics wants each group's number to be that of a function.
std::vector<std::uint32_t> groupsOf(const std::vector<std::uint32_t> &keys) {
  reader::TextMap firstWithKey;
  std::vector<std::uint32_t> groups;
  groups.reserve(keys.size());
  for (const std::uint32_t key : keys)
    groups.push_back(firstWithKey.add(key, 0, groups.size()));
  return groups;
}

class Fingerprinter final : public reader::Visitor {
public:
  Fingerprinter(Run &run, bool withValues) : run_(run), withValues_(withValues) {}

  void beginThread(const reader::Thread &thread) override {
    print_ = {&thread};
    events_ = 0;
  }

  void enter(const reader::Call &call) override {
    add(Entry, std::uint64_t{run_.keys[call.function->index]} << 2 |
                   static_cast<std::uint64_t>(call.origin));
    if (withValues_)
      addText(values_.arguments(call));
    endEvent();
  }

  void leave(const reader::Call &call) override {
    add(Exit, static_cast<std::uint64_t>(call.exit));
    if (call.exit == reader::Exit::Throw)
      addText(comparableNote(call.exitData(), withValues_));
    else if (withValues_)
      addText(values_.result(call));
    endEvent();
  }

  void note(const reader::Note &note) override {
    add(Note, 0);
    addText(comparableNote(note.data, withValues_));
    endEvent();
  }

  void gap(std::uint64_t /*ns*/, std::uint32_t /*depth*/) override {
    add(Gap, 0);
    endEvent();
  }

  void endThread(const reader::Thread & /*thread*/) override {
    if (events_ > 0)
      run_.threads.push_back(std::move(print_));
  }

private:
  enum Part : std::uint8_t { Entry = 1, Exit, Note, Gap, Text };

  void add(Part part, std::uint64_t number) {
    const std::uint64_t product = (print_.whole ^ (number << 3 | part)) * 0x9e3779b97f4a7c15;
    print_.whole = product ^ product >> 29;
    if (print_.beginnings.empty())
      print_.beginnings.push_back(print_.whole);
  }

  void addText(std::string_view text) {
    if (!text.empty())
      add(Text, std::hash<std::string_view>()(text));
  }

  void endEvent() {
    if (std::has_single_bit(++events_))
      print_.beginnings.push_back(print_.whole);
  }

  Run &run_;
  const bool withValues_;
  reader::Values values_{reader::Values::Comparable};
  Fingerprint print_{};
  std::uint64_t events_ = 0;
};

using Unpaired = std::list<const Fingerprint *>;

Unpaired allOf(const Run &run) {
  Unpaired threads;
  for (const Fingerprint &print : run.threads)
    threads.push_back(&print);
  return threads;
}

// Takes threads with equal hashes out of both lists, the earliest first.
template <class HashOf>
void pairBy(Unpaired &firsts, Unpaired &seconds, std::vector<ThreadPair> &pairs, HashOf hashOf) {
  std::unordered_map<std::uint64_t, std::list<Unpaired::iterator>> waiting;
  for (auto second = seconds.begin(); second != seconds.end(); ++second)
    if (const std::optional<std::uint64_t> hash = hashOf(**second))
      waiting[*hash].push_back(second);
  for (auto first = firsts.begin(); first != firsts.end();) {
    const std::optional<std::uint64_t> hash = hashOf(**first);
    const auto partners = hash ? waiting.find(*hash) : waiting.end();
    if (partners == waiting.end() || partners->second.empty()) {
      ++first;
      continue;
    }
    pairs.push_back({(*first)->thread, (*partners->second.front())->thread});
    seconds.erase(partners->second.front());
    partners->second.pop_front();
    first = firsts.erase(first);
  }
}

} // namespace

std::vector<std::uint32_t> FunctionKeys::of(const reader::Trace &trace) {
  std::vector<std::uint32_t> keys;
  keys.reserve(trace.functions().size());
  for (const reader::Function &function : trace.functions())
    keys.push_back(keys_.add(reader::hashOf(function.name), reader::hashOf(function.parameters),
                             keys_.size()));
  return keys;
}

std::string comparableNote(std::string_view data, bool withValues) {
  const NoteFields note = format::decodeNote(data);
  if (note.kind == NoteKind::Unknown)
    return {};
  std::string text = fmt::format("{} {}", format::nameOf(note.kind), note.name);
  return withValues ? fmt::format("{}: {} {}", text, note.value, note.message) : text;
}

Run::Run(const Filters &filters, const std::string &path, FunctionKeys &functionKeys)
    : path(path), query(filters, {path}), keys(functionKeys.of(query.trace())),
      statistics(groupsOf(keys)) {}

void Run::read(bool withValues) {
  Fingerprinter fingerprinter(*this, withValues);
  VisitorPair both(statistics, fingerprinter);
  query.walk(both);
  std::ranges::sort(threads, {}, [](const Fingerprint &print) {
    return std::pair(print.thread->startNs, print.thread->index);
  });
}

std::vector<ThreadPair> pairUnequalThreads(const Run &first, const Run &second) {
  Unpaired firsts = allOf(first), seconds = allOf(second);
  std::vector<ThreadPair> equal, pairs;
  pairBy(firsts, seconds, equal, [](const Fingerprint &print) { return print.whole; });
  for (std::size_t length = 64; length-- > 0;)
    pairBy(firsts, seconds, pairs, [&](const Fingerprint &print) {
      return length < print.beginnings.size() ? std::optional(print.beginnings[length])
                                              : std::nullopt;
    });
  pairBy(firsts, seconds, pairs, [](const Fingerprint & /*print*/) { return 0; });
  for (const Fingerprint *print : firsts)
    pairs.push_back({print->thread, nullptr});
  for (const Fingerprint *print : seconds)
    pairs.push_back({nullptr, print->thread});
  return pairs;
}

} // namespace weft::dump
