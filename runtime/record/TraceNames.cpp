#include "runtime/record/TraceNames.h"

#include "common/format/BlockBuilder.h"
#include "runtime/support/Allocator.h"

namespace weft {

// Each joins the list with one store, and never changes.
struct NameBlocks {
  Array<std::uint8_t> bytes;
  std::atomic<NameBlocks *> next = nullptr;
};

namespace {

constinit Immortal<NameBlocks> noNames;
constinit NameBlocks *lastNames = &noNames.value;

// A bit for each id, set once its name is on the list.
class NamedFunctions {
public:
  bool has(std::uint32_t id) const {
    const Page *const page = pages_[id / PageIds];
    return page && (page->bits[id % PageIds / 8] >> id % 8 & 1) != 0;
  }
  void add(std::uint32_t id) {
    if (Page *&page = pages_[id / PageIds]; page || (page = create<Page>()))
      page->bits[id % PageIds / 8] |= 1 << id % 8;
  }

private:
  static constexpr std::size_t PageIds = 1 << 17;
  struct Page {
    std::uint8_t bits[PageIds / 8];
  };
  Page *pages_[format::MaxFunctionId / PageIds + 1] = {};
};
constinit NamedFunctions named;

} // namespace

bool addTraceNames(const Binary &binary, std::span<const Site *const> sites) {
  format::BlockBuilder blocks;
  blocks.beginFunctions(binary.path, binary.isProgram);
  for (const Site *site : sites)
    if (!named.has(binary.idOf(*site)))
      blocks.addFunction(binary.idOf(*site), site->facts());
  blocks.endFunctions();
  if (blocks.bytes().empty())
    return !blocks.failed();

  auto *const added = create<NameBlocks>();
  if (blocks.failed() || !added || !added->bytes.append(blocks.bytes()))
    return false;
  while (lastNames->next)
    lastNames = lastNames->next;
  lastNames->next = added;
  for (const Site *site : sites)
    named.add(binary.idOf(*site));
  return true;
}

void NameSender::sendNew(WriterLink &link) {
  WriterLink::Request request(link);
  for (latest_ = latest_ ? latest_ : &*noNames; request.isPossible();) {
    const auto rest = latest_->bytes.span().subspan(bytesSent_);
    if (!rest.empty()) {
      // A request that has been made is carried out even by a writer that comes back late.
      const auto piece = rest.first(std::min(rest.size(), writer::Channel::DataBytes));
      request.make(writer::Command::AddNames, 0, piece);
      bytesSent_ += piece.size();
    } else if (const NameBlocks *const next = latest_->next) {
      latest_ = next;
      bytesSent_ = 0;
    } else {
      break;
    }
  }
  isBehind_ = !request.isPossible();
}

} // namespace weft
