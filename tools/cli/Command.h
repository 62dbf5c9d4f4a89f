// A program's commands as plain tables. They drive parsing, help and completion, and keep the
// slow-to-compile parser library in one file.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

namespace weft::cli {

// Ends the program with one line, which names the cause and the remedy, and status 2.
class Failure : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

struct Option {
  // "--all", "-o,--output FILE" with a name for the value, or "FILE" for a positional argument.
  std::string names;
  std::variant<bool *, std::int64_t *, std::string *, std::vector<std::string> *> value;
  std::string help;
  std::vector<std::string> choices;
  bool required = false;

  std::string_view bareNames() const { return std::string_view(names).substr(0, names.find(' ')); }
};

struct Command {
  std::string name;
  std::string summary;
  std::string examples;
  // They point into state that `run` keeps alive.
  std::vector<Option> options;
  std::function<int()> run;
  // If set, receives everything from the first argument that is not an option, unparsed.
  std::vector<std::string> *rest = nullptr;
};

struct Program {
  std::string name;
  std::string summary;
  std::vector<Command> commands;
  std::string defaultCommand; // runs when the arguments name none
};

// Parses the arguments, runs the command and returns the exit status.
int runProgram(const Program &program, std::span<char *> arguments);

} // namespace weft::cli
