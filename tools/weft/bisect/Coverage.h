// Which candidates ran, according to a trace.
#pragma once

#include "tools/weft/bisect/Trials.h"

namespace weft::bisect {

// `traces` is a trace or a folder of them.
std::set<std::string> symbolsInTraces(const fs::path &traces, const Workspace &workspace,
                                      Shell &shell);

// Makes a woven build with nothing optimised, and traces one run of the test.
std::set<std::string> symbolsInPassingRun(Project &project, Trials &trials,
                                          const Workspace &workspace, Shell &shell);

} // namespace weft::bisect
