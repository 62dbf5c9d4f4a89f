// RUN: %weft_cxx -std=c++17 -O2 --weft-calls=write %s -o %t

// DEFINE: %{writes} = env WEFT=inject:write,return=-1,errno=ENOSPC
// RUN: (%{writes},nth=3 %t; %{writes},every=3 %t; %{writes},nth=2,every=4 %t; %{writes},under=save %t) 2>&1 | grep -v "^+" | FileCheck %s --check-prefix=WHEN
// WHEN:      weft: inject: call 3, to write, returns -1
// WHEN-NEXT: {{^}}..F.....{{$}}
// WHEN-NEXT: weft: inject: 1 fault injected in 8 calls to write
// WHEN-NEXT: {{^}}..F..F..{{$}}
// WHEN-NEXT: 2 faults
// WHEN-NEXT: {{^}}.F...F..{{$}}
// WHEN-NEXT: 2 faults
// WHEN-NEXT: {{^}}.......F{{$}}
// WHEN-NEXT: 1 fault injected in 1 call

// Each fault is a mark, which aspects that come after `inject` show too.
// RUN: env WEFT='inject:write,return=-1,delay=1us,every=8;log:save' %t 2>&1 | FileCheck %s --check-prefix=MARK
// MARK:      save() {
// MARK-NEXT: [mark] inject: call 8, to write, waits 1us and returns -1

// A seed repeats a run, and a run without one tells its own.
// RUN: %{writes},chance=50%% %t > %t.first 2> %t.seed
// RUN: %{writes},chance=0.5,$(grep -o 'seed=[0-9]*' %t.seed) %t | diff - %t.first
// RUN: env WEFT=inject:tick,return=void,chance=0.25,seed=7 %t many 2>&1 | FileCheck %s --check-prefix=CHANCE
// CHANCE: inject: {{2[45][0-9][0-9]}} faults injected in 10000 calls

// RUN: env WEFT='inject:flag,return=false;inject:byte,return=max;inject:code,return=-ENOMEM;inject:real,return=2.5;inject:level,return=Level::Low;inject:text,return="a, b";inject:maybe,return=nullopt;inject:owner,return=null' %t types | FileCheck %s --check-prefix=TYPES
// TYPES: 0 255 -12 2.5 -3 a, b 0 0

// RUN: env WEFT=inject:tick,delay=30ms %t time | FileCheck %s --check-prefix=DELAY
// DELAY: stalled, and ran

// DEFINE: %{refuses} = sh -c 'WEFT=inject:$0 %t 2>&1; echo status $?'
// RUN: for options in byte,return=256 byte,return=-1 real,return=1e39 level,return=Mid tick,return=0 return=1 flag flag,errno=EIO code,return=1,errno=EWHAT code,return=1,nth=0 code,return=1,chance=2; do %{refuses} $options; done | FileCheck %s --check-prefix=BAD
// BAD:      cannot advise byte(): return=256 does not fit its result type, unsigned char; give a whole number
// BAD-NEXT: status 2
// BAD:      byte(): return=-1 does not fit
// BAD:      real(): return=1e39 does not fit
// BAD:      level(): return=Mid does not fit its result type, Level; give one of its enumerators
// BAD:      tick(): return=0 does not fit its result type, void; return=void skips it
// BAD:      inject: it needs a pointcut
// BAD:      inject: say what to inject
// BAD:      inject: errno= needs return=
// BAD:      inject: errno=EWHAT: expected a name
// BAD:      inject: nth=0: calls count from 1
// BAD:      inject: chance=2: expected a fraction
// BAD-NEXT: status 2
#include <cerrno>
#include <cstdio>
#include <ctime>
#include <memory>
#include <optional>
#include <string_view>
#include <unistd.h>

enum class Level : signed char { Low = -3, High };

static int ticks;

void tick() { ++ticks; }
bool flag() { return true; }
unsigned char byte() { return 1; }
long code() { return 1; }
float real() { return 1; }
Level level() { return Level::High; }
const char *text() { return "real"; }
std::optional<long double> maybe() { return 1; }
std::unique_ptr<int> owner() { return std::make_unique<int>(); }

static void attempt() {
  errno = 0;
  std::putchar(write(1, "", 0) == 0 ? '.' : errno == ENOSPC ? 'F' : '?');
}

void save() { attempt(); }

static double now() {
  timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

int main(int argc, char **argv) {
  const std::string_view what = argc > 1 ? argv[1] : "";
  if (what == "types") {
    std::printf("%d %d %ld %g %d %s %d %d\n", flag(), byte(), code(), real(),
                static_cast<int>(level()), text(), maybe().has_value(), owner() != nullptr);
  } else if (what == "many") {
    for (int count = 0; count < 10000; ++count)
      tick();
  } else if (what == "time") {
    const double start = now();
    tick();
    std::puts(now() - start >= 0.03 && ticks == 1 ? "stalled, and ran" : "wrong");
  } else {
    for (int count = 0; count < 7; ++count)
      attempt();
    save();
    std::puts("");
    std::fflush(stdout);
  }
}
