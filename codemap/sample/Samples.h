// Keeps samples as places in files until they are asked for.
#pragma once

#include "codemap/sample/SampledFiles.h"

#include <weft/weft.h>

#include <cstdint>
#include <functional>
#include <span>

namespace weft::sample {

// Innermost first. Empty for samples that found no room.
using Stack = std::span<const Place>;
// Ends a stack whose outer frames are missing.
constexpr Place MissingFrames = 0;

// Without `wholeStacks` a sample is one address. A forked child starts afresh.
bool startSampling(std::uint64_t periodNs, bool wholeStacks, weft_error *error);
// Hands over each distinct stack, with the periods that it stands for. Returns the number of samples.
std::uint64_t
finishSampling(const std::function<void(Stack stack, std::uint64_t periods)> &receive);

} // namespace weft::sample
