// What a search has built must never pass for the user's own build. The workspace lists it for as
// long as it is there, so that another process can make it look out of date.
#pragma once

#include "common/abi/hosted/BisectFiles.h"
#include "tools/weft/bisect/Timestamps.h"

namespace weft::bisect {

// The plugin's reports that wait in the workspace, in an order that no parallel build changes.
std::vector<Report> readReports(const Workspace &workspace);

// Replaces the list.
void noteLeftovers(const Workspace &workspace, const Staleness &leftovers);

// For when no search is running. Gives back all other times, and makes what is listed, or was
// compiled since, look out of date for good.
void settleLeftovers(const Workspace &workspace);

} // namespace weft::bisect
