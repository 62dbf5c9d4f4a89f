// The formats of `trace-dump export`, one file each.
#pragma once

#include "tools/trace-dump/HookTime.h"
#include "tools/trace-dump/Query.h"

namespace weft::dump {

inline constexpr std::string_view EstimatesNotice = "some durations are estimates (clock=adaptive)";

// What a profile must tell besides its numbers, a line each: the hooks' share, and what was dropped.
std::vector<std::string> remarksOn(const Query &query, const HookShare &hooks);

// Each walks the query and writes to `out`.
void exportPerfetto(Query &query, cli::Output &out);
void exportChrome(Query &query, cli::Output &out);
void exportFolded(Query &query, cli::Output &out);
void exportPprof(Query &query, cli::Output &out);
void exportCallgrind(Query &query, cli::Output &out);
void exportDot(Query &query, cli::Output &out);
void exportCsv(Query &query, cli::Output &out);
void exportHtml(Query &query, cli::Output &out);
void exportJsonLines(Query &query, cli::Output &out);
void exportEventLines(Query &query, cli::Output &out);

} // namespace weft::dump
