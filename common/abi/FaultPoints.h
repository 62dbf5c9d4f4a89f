// What the `fault-points` aspect tells `weft sweep`, in a file that all processes append to.
//
// A record is texts that each end in a zero byte: a tag, and then the fields listed here.
#pragma once

namespace weft::fault_points {

// A call that can be made to fail:
//   the function's name, a term for it, the options of `inject` that fail it, the call's number
//   a number for the process, and the call's `path=`
//   the caller's name, symbol, file and line, which are empty if it has none
//   the number of return addresses, and how many of those lie inside the caller's call
//   for each, innermost first: a binary's path, and the address as that was linked
inline constexpr char Point[] = "point";
// The name of a function that was called and has no known way to fail.
inline constexpr char Infallible[] = "infallible";
// How many of a process's allocations were not made by a call to a selected function.
inline constexpr char Unreached[] = "unreached";

} // namespace weft::fault_points
