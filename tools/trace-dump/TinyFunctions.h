// Finds the functions that fill a trace, and that take less time than recording them does.
#pragma once

#include "tools/cli/Output.h"
#include "tools/trace-dump/Statistics.h"

namespace weft::dump {

// Prints the WEFT setting that records without them, if there are any.
void pointOutTinyFunctions(cli::Output &out, const reader::Trace &trace,
                           const RowStatistics &statistics);

} // namespace weft::dump
