// Weft's C++17 API, over the C one. docs/advice.md is the guide.
//
//   weft::Advice audit = weft::before("class:shop::Store+", [](weft::Call &call) {
//     std::puts(call.function().name());
//   });
#pragma once

#include <weft/advice.hpp>
#include <weft/block.hpp>
#include <weft/exceptions.hpp>
#include <weft/formatter.hpp>
#include <weft/marks.hpp>
#include <weft/mock.hpp>
#include <weft/spy.hpp>
#include <weft/trace.hpp>
