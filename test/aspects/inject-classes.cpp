// `inject` throws the standard exceptions, and makes classes from their fields.
// RUN: %weft_cxx -std=c++23 -O1 -fsanitize=address -D__cpp_concepts=202002L -Wno-builtin-macro-redefined --weft-calls='operator new' %s -o %t

// RUN: for type in bad_alloc std::out_of_range std::system_error,errno=ENOSPC ios_base::failure; do \
// RUN:   env WEFT=inject:work,throw=$type %t; done | FileCheck %s --check-prefix=THROW
// THROW:      bad_alloc: std::bad_alloc
// THROW-NEXT: out_of_range: injected by Weft
// THROW-NEXT: system_error: No space left on device
// THROW-NEXT: system_error: Input/output error
// RUN: env WEFT='inject:operator new,throw=std::bad_alloc,under=work' %t | grep '^bad_alloc'

// DEFINE: %{gives} = sh -c 'WEFT="inject:$0,return=$1" %t $0 2>&1 | grep -v injected'
// RUN: (%{gives} status '{code=-5, message="a text, longer than fits inside }", where={2, y=3}, level=2, cause=EIO}'; \
// RUN:  %{gives} status '{message=short}'; %{gives} code ENOSPC; %{gives} code '{value=0}'; \
// RUN:  %{gives} parse 7; %{gives} parse EINVAL; %{gives} parse 'unexpected(EIO)'; %{gives} parse '{error={value=2}}'; \
// RUN:  %{gives} find '{4, "four"}'; %{gives} find nullopt) | FileCheck %s --check-prefix=GIVES --match-full-lines
// GIVES:      -5 [a text, longer than fits inside }] 2,3 2 Input/output error 0
// GIVES-NEXT: 0 [short] 0,0 0 Success 0
// GIVES-NEXT: No space left on device 1
// GIVES-NEXT: Success 0
// GIVES-NEXT: 7
// GIVES-NEXT: Invalid argument
// GIVES-NEXT: Input/output error
// GIVES-NEXT: No such file or directory
// GIVES-NEXT: 4 four
// GIVES-NEXT: none

// DEFINE: %{refuses} = sh -c 'WEFT=inject:$0 %t 2>&1; test $? = 2'
// RUN: (%{refuses} 'operator new,return=null'; %{refuses} 'sure,return=0'; %{refuses} 'sure,throw=bad_alloc'; \
// RUN:  %{refuses} work,throw=Mine; %{refuses} work,throw=bad_alloc,return=void; %{refuses} 'status,return={cod=1}'; \
// RUN:  %{refuses} 'status,return={level=8}'; %{refuses} status,return=1; %{refuses} 'status,return={}x'; \
// RUN:  %{refuses} 'shape,return={}'; %{refuses} 'table,return={}') | FileCheck %s --check-prefix=BAD
// BAD:      operator new(unsigned long): it is declared never to return null{{.*}}use throw=std::bad_alloc
// BAD-NEXT: sure(): it is declared never to return null
// BAD-NEXT: sure(): its callers expect no exception
// BAD-NEXT: throw=Mine: a class of the program's needs a mock; inject can throw std::bad_alloc,
// BAD-NEXT: cannot both return and throw
// BAD-NEXT: Status has no field 'cod'; it has code, message, where, level, cause, notes
// BAD-NEXT: level=8 does not fit that field's 3 bits
// BAD-NEXT: return=1 does not fit its result type, Status; give its fields
// BAD-NEXT: expected the value to end at its closing bracket
// BAD-NEXT: inject cannot make a Shape
// BAD-NEXT: inject cannot make a std::map<int, int>
// LINT-FLAGS: -std=c++23 -D__cpp_concepts=202002L -Wno-builtin-macro-redefined
#include <cstdio>
#include <expected>
#include <map>
#include <optional>
#include <string>
#include <system_error>
#include <vector>

struct Status {
  int code;
  std::string message;
  struct {
    short x, y;
  } where;
  bool : 2;
  unsigned level : 3;
  std::error_code cause;
  std::vector<int> notes;
};

struct Shape {
  virtual ~Shape() = default;
  int sides = 0;
};

void work() { delete new int; }
Status status() { return {}; }
std::error_code code() { return {}; }
std::expected<int, std::error_code> parse() { return 1; }
std::optional<std::pair<int, std::string_view>> find() { return {{1, "one"}}; }
[[gnu::returns_nonnull]] const char *sure() noexcept { return ""; }
Shape shape() { return {}; }
std::map<int, int> table() { return {}; }

int main(int argc, char **argv) try {
  const std::string_view what = argc > 1 ? argv[1] : "";
  if (what == "status") {
    const Status got = status();
    std::printf("%d [%s] %d,%d %u %s %zu\n", got.code, got.message.c_str(), got.where.x,
                got.where.y, got.level, got.cause.message().c_str(), got.notes.size());
  } else if (what == "code") {
    std::printf("%s %d\n", code().message().c_str(), code() == std::errc::no_space_on_device);
  } else if (what == "parse") {
    const auto got = parse();
    std::puts((got ? std::to_string(*got) : got.error().message()).c_str());
  } else if (what == "find") {
    const auto got = find();
    std::puts(got ? (std::to_string(got->first) + " " + std::string(got->second)).c_str() : "none");
  } else {
    work();
  }
} catch (const std::bad_alloc &error) {
  std::printf("bad_alloc: %s\n", error.what());
} catch (const std::out_of_range &error) {
  std::printf("out_of_range: %s\n", error.what());
} catch (const std::system_error &error) {
  std::printf("system_error: %s\n", error.code().message().c_str());
}
