// The formats of `trace-dump export`, one file each.
#pragma once

#include "tools/trace-dump/Query.h"

namespace weft::dump {

// Each walks the query and writes to `out`.
void exportJsonLines(Query &query, cli::Output &out);
void exportEventLines(Query &query, cli::Output &out);

} // namespace weft::dump
