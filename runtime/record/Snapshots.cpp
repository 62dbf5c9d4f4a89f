#include "runtime/record/Snapshots.h"

#include "runtime/support/Allocator.h"

#include <cerrno>

namespace weft {

void Snapshots::begin(const TraceFile &file, const Array<ThreadLog *> &logs) {
  // Open calls end here, so none is charged for the snapshot itself.
  end_ = sampleClock();
  file_ = file;
  ++taken_;
  isBegun_ = true;
  isWhole_ = !logs.failed() && copies_.reserveMore(logs.size()) &&
             std::ranges::all_of(logs, [&](ThreadLog *log) {
               copies_.push(create<LogCopy>());
               if (copies_.back())
                 copies_.back()->takeFrom(*log);
               return copies_.back() != nullptr;
             });
}

int Snapshots::write(BlockWriter &blocks, const Preamble &preamble) {
  int failure = isWhole_ ? blocks.writeProcess(file_, preamble, taken_) : ENOMEM;
  failure = failure ? failure : file_.append(preamble.functions.bytes());
  for (LogCopy *copy : copies_) {
    format::ThreadHistory fresh;
    failure = failure ? failure : blocks.writeCopy(file_, fresh, *copy);
    destroy(copy);
  }
  copies_.clear();
  failure = failure ? failure : blocks.writeClock(file_, end_);
  return failure ? failure : file_.finish();
}

int Snapshots::complete(BlockWriter &blocks, const Preamble &preamble, std::size_t mostKept) {
  if (!std::exchange(isBegun_, false))
    return 0;
  const int failure = write(blocks, preamble);
  file_.close();
  if (failure) {
    file_.remove();
    return failure;
  }
  kept_.push(file_);
  if (kept_.size() > mostKept) {
    kept_[0].remove();
    kept_.dropFirst(1);
  }
  return 0;
}

} // namespace weft
