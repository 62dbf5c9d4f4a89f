// Takes samples in a signal handler, and keeps them as places in files until they are asked for.
#pragma once

#include "codemap/sample/SampledFiles.h"

#include <csignal>
#include <cstdint>
#include <functional>
#include <span>

namespace weft::sample {

// Ignored by default, so a program that resets its handlers or calls exec comes to no harm, and no
// timer of the C library sends it.
constexpr int SampleSignal = SIGURG;

// Innermost first. Empty for samples that found no room.
using Stack = std::span<const Place>;
// Ends a stack whose outer frames are missing.
constexpr Place MissingFrames = 0;

// Without `wholeStacks` a sample is one address. False if the signal has a handler already.
bool installHandler(bool wholeStacks);
bool ownsSignal();

// Hands over each distinct stack, with the timer periods that it stands for, and forgets it.
void takeSamples(const std::function<void(Stack stack, std::uint64_t periods)> &receive);
std::uint64_t sampleCount();
void forgetParentsSamples();

} // namespace weft::sample
