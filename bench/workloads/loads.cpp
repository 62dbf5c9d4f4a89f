// Makes the runtime do one thing many times: loads KIND COUNT
#include <weft/weft.hpp>

#include <csetjmp>
#include <cstdlib>
#include <dlfcn.h>
#include <map>
#include <pthread.h>
#include <string>
#include <ucontext.h>
#include <vector>

namespace load {

volatile long sink;

long step(long value) { return sink = value + 1; }

void calls(long count) {
  for (long index = 0; index < count; ++index)
    step(index);
}

void liveThreads(long count) {
  static pthread_barrier_t allStarted;
  pthread_barrier_init(&allStarted, nullptr, count);
  const auto work = [](void *) -> void * {
    calls(100);
    pthread_barrier_wait(&allStarted);
    calls(100);
    return nullptr;
  };
  std::vector<pthread_t> threads(count);
  for (pthread_t &thread : threads)
    if (pthread_create(&thread, nullptr, work, nullptr) != 0)
      std::abort();
  for (const pthread_t thread : threads)
    pthread_join(thread, nullptr);
}

ucontext_t scheduler;
ucontext_t *running;

void yield() { swapcontext(running, &scheduler); }

void fiber() {
  for (;;) {
    step(0);
    yield();
  }
}

void fibers(long count) {
  constexpr std::size_t StackBytes = 32 << 10;
  std::vector<ucontext_t> contexts(count);
  for (ucontext_t &context : contexts) {
    getcontext(&context);
    context.uc_stack = {.ss_sp = std::malloc(StackBytes), .ss_size = StackBytes};
    makecontext(&context, fiber, 0);
  }
  for (int round = 0; round < 10; ++round)
    for (ucontext_t &context : contexts)
      swapcontext(&scheduler, running = &context);
}

std::jmp_buf landing;

void fall(int depth) {
  if (depth == 0)
    std::longjmp(landing, 1);
  fall(depth - 1);
}

void jumps(long count) {
  for (volatile long done = 0; done < count; done = done + 1)
    if (setjmp(landing) == 0)
      fall(4);
}

void *loadAndCall(long number) {
  void *const library = dlopen(("./plugins/" + std::to_string(number) + ".so").c_str(), RTLD_NOW);
  if (!library)
    std::abort();
  reinterpret_cast<void (*)()>(dlsym(library, "run"))();
  return library;
}

void libraries(long count) {
  for (long number = 0; number < count; ++number)
    loadAndCall(number);
}

void reloads(long count) {
  for (long done = 0; done < count; ++done)
    dlclose(loadAndCall(0));
}

void ignore(weft_call * /*call*/, void * /*data*/) {}

weft_advice *attachInC() {
  const weft_advice_spec spec{.pointcut = "load::step", .before = ignore, .after = ignore};
  weft_error error;
  weft_advice *const advice = weft_attach(&spec, &error);
  if (!advice)
    weft_die(&error);
  return advice;
}

void callsWithC(long count) {
  attachInC();
  calls(count);
}

void callsWithBefore(long count) {
  const auto advice = weft::before("load::step", [](weft::Call &call) { ++call.arg<long>(0); });
  calls(count);
}

void callsWithInstead(long count) {
  const auto advice = weft::instead("load::step", [](weft::Call &call) { call.proceed(); });
  calls(count);
}

void callsWithMock(long count) {
  const auto advice = weft::mock("load::step", [](long value) { return value; });
  calls(count);
}

void attachmentsInC(long count) {
  for (long done = 0; done < count; ++done) {
    weft_advice *const advice = attachInC();
    step(done);
    weft_detach(advice);
  }
}

void mocks(long count) {
  for (long done = 0; done < count; ++done) {
    const auto advice = weft::mock("load::step", [](long value) { return value; });
    step(done);
  }
}

void traceSwitches(long count) {
  for (long done = 0; done < count; ++done) {
    weft::startTrace("load::step");
    step(done);
    weft::stopTrace();
  }
}

void snapshots(long count) {
  weft::startTrace("load::step,ring=256K");
  for (long done = 0; done < count; ++done) {
    calls(10'000);
    weft::snapshot();
  }
}

} // namespace load

int main(int argc, char **argv) {
  using namespace load;
  const std::map<std::string, void (*)(long)> kinds{
      {"calls", calls},
      {"live-threads", liveThreads},
      {"fibers", fibers},
      {"jumps", jumps},
      {"libraries", libraries},
      {"reloads", reloads},
      {"c-advice", callsWithC},
      {"before", callsWithBefore},
      {"instead", callsWithInstead},
      {"mock", callsWithMock},
      {"c-attachments", attachmentsInC},
      {"mocks", mocks},
      {"trace-switches", traceSwitches},
      {"snapshots", snapshots},
  };
  if (argc != 3 || !kinds.count(argv[1]))
    return 2;
  kinds.at(argv[1])(std::strtol(argv[2], nullptr, 10));
}
