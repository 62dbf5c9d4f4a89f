// The files through which `weft bisect` and the plugin talk, in the folder that WEFT_BISECT names.
//
// A unit is a source file as one set of flags compiles it. Each time the plugin compiles a unit, it
// follows plans/UNIT and leaves a new file in reports/. No command line changes between builds.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace weft::bisect {

inline constexpr const char *PlansFolder = "plans";
inline constexpr const char *ReportsFolder = "reports";

// What the optimiser takes for granted because the language leaves the opposite undefined.
enum class Assumption { None, NoSignedOverflow, StrictAliasing, NoNullDereference };

// What to do to the functions in focus, which are also optimised.
struct Experiment {
  bool listSteps = false;
  std::string skippedPass;
  bool neverInlined = false;
  Assumption dropped = Assumption::None;
  // Where to write the code before and after the last step within the limit, and that step's pass.
  std::string captureFolder, capturePass;
};

// A unit with no plan optimises nothing and lists its functions.
struct Plan {
  std::vector<std::string> optimised, focus; // symbols
  Experiment experiment;
  // Steps after this many are left out.
  std::optional<std::uint64_t> stepLimit;

  std::string text() const;
  static Plan parse(std::string_view text);
};

struct CompiledFunction {
  std::string symbol, name, file;
  std::uint32_t line = 0;
  // Other units may hold a copy, and the linker keeps any one.
  bool isInline = false;
  bool alwaysInlined = false;
};

// One run of a pass that could be left out, on code that includes a function in focus.
struct Step {
  std::string pass;
  std::string symbol; // empty for a pass over several functions
  // False if the IR looked the same afterwards. Nothing shows what the back end changes.
  bool mayHaveChanged = true;
  bool inBackEnd = false;

  // Can be appended to the text of a report.
  std::string text() const;
};

// The captured step's files, and a command that repeats it when run in their folder.
struct Capture {
  std::string before, after, command;
  // False if the command is known to give other code than the build did.
  bool exact = true;
};

struct Report {
  std::string unit;
  std::string source, output; // absolute; the output may be unknown or temporary
  std::string digest;         // of the unoptimised IR, for a unit with no plan
  std::vector<CompiledFunction> functions;
  std::vector<Step> steps;
  Capture capture;

  std::string text() const;
  static Report parse(std::string_view text);
};

// A file of records: one a line, with tabs between fields. A field may hold any bytes.
using Record = std::vector<std::string>;
std::string recordText(const Record &record);
// An unfinished last line is left out.
std::vector<Record> parseRecords(std::string_view text);

} // namespace weft::bisect
