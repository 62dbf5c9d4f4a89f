// Threads, signals and waiting.
#pragma once

#include "runtime/platform/CLibrary.h"

#include <atomic>
#include <cstdint>

namespace weft::platform {

std::uint32_t threadId();
bool threadExists(std::uint32_t id);
void readThreadName(char (&name)[16]);
// That this thread may run on.
unsigned countCores();

// The threads of this process that have not ended, or zero if that cannot be told.
std::uint32_t liveThreadCount();

using SignalMask = std::uint64_t;
// Blocks cancellation too. Returns the mask to restore.
SignalMask blockSignals();
void restoreSignals(SignalMask mask);
void discardPendingSignal(int number);
bool isOnSignalStack();

constexpr std::uint64_t Forever = ~std::uint64_t{0};
// Sleeps if `word` holds `value`, until woken or for the time given. It may return sooner.
void waitWhile(const std::atomic<std::uint32_t> &word, std::uint32_t value,
               std::uint64_t timeoutNs = Forever);
// The same pair for a word that other processes map too. False if the time ran out.
bool waitWhileShared(const std::atomic<std::uint32_t> &word, std::uint32_t value,
                     std::uint64_t timeoutNs = Forever);
void wakeShared(const std::atomic<std::uint32_t> &word, int waiters);
constexpr int Everyone = 0x7fffffff;
void wakeOne(const std::atomic<std::uint32_t> &word);

// Acts as a full memory barrier on every thread, which then needs only a compiler barrier.
void fenceAllThreads();

} // namespace weft::platform
