// stress SEED STEPS PLUGIN PLUGIN: threads do random things, and print a sum that depends only on the
// arguments. run.py has the callers that each function here can have.
#include "stress.hpp"

#include <cerrno>
#include <csetjmp>
#include <csignal>
#include <ctime>
#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

extern "C" void with_registry(void (*visit)(void *), void *data);

// What one thread is doing. A forked child goes on with a copy.
struct Task {
  unsigned long long state;
  unsigned steps;
  unsigned generation = 0; // of threads and processes
  bool holdsRegistry = false;
  bool isInFiber = false;
  bool mayLoad = true;
  unsigned sum = 0;
  Meddler meddler;

  unsigned random() { return (state = state * 6364136223846793005 + 1442695040888963407) >> 33; }
  void add(unsigned value) { sum = sum * 31 + value; }
};

constexpr unsigned Workers = 4;
constexpr unsigned LastGeneration = 2;
constexpr std::size_t StackBytes = 512 << 10;

static char **plugins;
// Whether plugins also load outside the registry's lock, and so during a fork. The loader is then
// of no use to a child, with or without Weft.
static bool loadsFreely;
static unsigned long *leafCalls; // shared by all processes

void act(Task &task);

static void *mapMemory(std::size_t size, int sharing) {
  void *const memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS, -1, 0);
  REQUIRE(memory != MAP_FAILED);
  return memory;
}

// ---- Calls

CALLED unsigned leaf(unsigned value) {
  __atomic_fetch_add(leafCalls, 1, __ATOMIC_RELAXED);
  return value * 2654435761U >> 3;
}

CALLED unsigned branch(unsigned value) { return leaf(leaf(value) + 1); }

// Sometimes enough to fill a buffer.
CALLED void callMany(Task &task) {
  for (unsigned left = task.random() % (task.random() % 32 ? 20 : 3000); left > 0; --left)
    task.add(branch(left));
}

// ---- Exceptions and jumps

CALLED void cleanUp(Task **task) { (*task)->add(7); }

CALLED void throwDown(Task &task, unsigned depth) {
  [[gnu::cleanup(cleanUp)]] Task *guard = &task;
  if (depth == 0)
    throw task.random();
  throwDown(task, depth - 1);
}

CALLED void catchException(Task &task) {
  try {
    throwDown(task, task.random() % 6);
  } catch (unsigned value) {
    task.add(branch(value));
  }
}

static thread_local sigjmp_buf *jumpTarget;

CALLED void onJumpSignal(int) { siglongjmp(*jumpTarget, 1); }

CALLED void jumpDown(unsigned depth, bool bySignal) {
  if (depth > 0)
    jumpDown(depth - 1, bySignal);
  else if (bySignal)
    raise(SIGUSR1);
  else
    siglongjmp(*jumpTarget, 1);
}

CALLED void landJump(Task &task) {
  const unsigned choice = task.random();
  sigjmp_buf target;
  jumpTarget = &target;
  if (sigsetjmp(target, 1) == 0)
    jumpDown(choice / 2 % 6, choice % 2);
  task.add(branch(choice));
}

// ---- Signals at any instant

CALLED int timerLeaf(int number) {
  asm volatile("" : "+r"(number));
  return number + 1;
}

CALLED void onTimer(int number) { REQUIRE(timerLeaf(number) == SIGUSR2 + 1); }

static timer_t startTimer() {
  sigevent event{.sigev_signo = SIGUSR2, .sigev_notify = SIGEV_THREAD_ID};
  event._sigev_un._tid = gettid();
  const itimerspec period{{0, 1'000'000}, {0, 100'000}};
  timer_t timer;
  REQUIRE(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
  REQUIRE(timer_settime(timer, 0, &period, nullptr) == 0);
  return timer;
}

static void handle(int number, void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART | SA_ONSTACK;
  REQUIRE(sigaction(number, &action, nullptr) == 0);
}

// ---- Fibers

struct Fibers {
  Task &task;
  unsigned steps;
  ucontext_t home, contexts[2];
};

static thread_local Fibers *fibers;

#define FIBER(colour, index)                                                                       \
  CALLED void colour##Leaf() { fibers->task.add(index); }                                          \
  CALLED void colour##Step() {                                                                     \
    act(fibers->task);                                                                             \
    swapcontext(&fibers->contexts[index], &fibers->home);                                          \
    colour##Leaf();                                                                                \
  }                                                                                                \
  CALLED void colour##Fiber() {                                                                    \
    for (unsigned step = 0; step < fibers->steps; ++step)                                          \
      colour##Step();                                                                              \
  }

FIBER(red, 0)
FIBER(blue, 1)

CALLED void runFibers(Task &task) {
  Fibers own{task, 1 + task.random() % 3};
  fibers = &own;
  auto *const stacks = static_cast<char *>(mapMemory(2 * StackBytes, MAP_PRIVATE));
  for (unsigned index = 0; index < 2; ++index) {
    ucontext_t &context = own.contexts[index];
    getcontext(&context);
    context.uc_stack = {.ss_sp = stacks + index * StackBytes, .ss_size = StackBytes};
    context.uc_link = &own.home;
    makecontext(&context, index == 0 ? redFiber : blueFiber, 0);
  }
  task.isInFiber = true;
  for (unsigned turn = 0; turn < 2 * (own.steps + 1); ++turn) {
    swapcontext(&own.home, &own.contexts[turn % 2]);
    task.add(branch(turn));
  }
  task.isInFiber = false;
  munmap(stacks, 2 * StackBytes);
}

// ---- Libraries

CALLED void loadPlugin(Task &task) {
  void *const plugin = dlopen(plugins[task.random() % 2], RTLD_NOW);
  REQUIRE(plugin);
  const auto entry = reinterpret_cast<unsigned (*)(unsigned)>(dlsym(plugin, "pluginEntry"));
  try {
    task.add(entry(task.random()));
  } catch (unsigned value) {
    task.add(value);
  }
  REQUIRE(dlclose(plugin) == 0);
}

CALLED void visitRegistry(void *data) {
  Task &task = *static_cast<Task *>(data);
  task.holdsRegistry = true;
  if (task.mayLoad && task.random() % 2)
    loadPlugin(task);
  act(task);
  task.holdsRegistry = false;
}

// ---- Threads and processes

CALLED void actMany(Task &task) {
  const timer_t timer = startTimer();
  for (unsigned step = 0; step < task.steps; ++step)
    act(task);
  timer_delete(timer);
}

CALLED void *threadMain(void *data) {
  Task &task = *static_cast<Task *>(data);
  stack_t stack{.ss_sp = mapMemory(StackBytes, MAP_PRIVATE), .ss_size = StackBytes};
  stack.ss_flags = task.random() % 2 ? SS_DISABLE : 0;
  REQUIRE(sigaltstack(&stack, nullptr) == 0);
  actMany(task);
  stack.ss_flags = SS_DISABLE;
  REQUIRE(sigaltstack(&stack, nullptr) == 0);
  munmap(stack.ss_sp, StackBytes);
  if (task.random() % 2)
    pthread_exit(nullptr);
  return nullptr;
}

CALLED void runThreads(Task &parent, unsigned count, unsigned steps, unsigned generation) {
  // Not on this stack: if one of these threads forks, the child reuses it for new threads.
  Task *const tasks = new Task[count];
  pthread_t threads[Workers];
  for (unsigned index = 0; index < count; ++index) {
    tasks[index].state = parent.random();
    tasks[index].steps = steps;
    tasks[index].generation = generation;
    tasks[index].mayLoad = parent.mayLoad;
    REQUIRE(pthread_create(&threads[index], nullptr, threadMain, &tasks[index]) == 0);
  }
  for (unsigned index = 0; index < count; ++index) {
    REQUIRE(pthread_join(threads[index], nullptr) == 0);
    parent.add(tasks[index].sum);
  }
  delete[] tasks;
}

[[noreturn]] CALLED void childMain(Task &task) {
  ++task.generation;
  task.steps = task.random() % 40;
  task.mayLoad = !loadsFreely;
  actMany(task);
  char status[] = {static_cast<char>('A' + task.sum % 26), '\0'};
  const unsigned ending = task.random() % 4;
  if (ending == 0)
    execl("/proc/self/exe", "stress", status, nullptr), abort();
  (ending == 1 && task.mayLoad ? exit : _exit)(status[0]);
  abort();
}

CALLED void forkChild(Task &task) {
  const pid_t child = fork();
  if (child == 0)
    childMain(task);
  int status = 0;
  REQUIRE(child > 0 && waitpid(child, &status, 0) == child);
  if (!WIFEXITED(status))
    std::fprintf(stderr, "process %d died of signal %d\n", child, WTERMSIG(status)), abort();
  task.add(WEXITSTATUS(status));
}

CALLED void act(Task &task) {
  const unsigned choice = task.random() % 100;
  const bool maySpawn = !task.holdsRegistry && task.generation < LastGeneration;
  if (choice < 2 && maySpawn)
    forkChild(task);
  else if (choice < 4 && maySpawn)
    runThreads(task, 1, task.random() % 20, task.generation + 1);
  else if (choice < 8 && loadsFreely && task.mayLoad)
    loadPlugin(task);
  else if (choice < 20 && !task.holdsRegistry)
    with_registry(visitRegistry, &task);
  else if (choice < 30 && !task.isInFiber)
    runFibers(task);
  else if (choice < 45)
    catchException(task);
  else if (choice < 60)
    landJump(task);
  else if (choice < 75)
    task.meddler.meddle(task.random());
  else
    callMany(task);
}

int main(int argc, char **argv) {
  // After exec, the status is all that is left to give.
  if (argc == 2)
    return argv[1][0];
  REQUIRE(argc == 5);
  plugins = argv + 3;
  leafCalls = static_cast<unsigned long *>(mapMemory(sizeof *leafCalls, MAP_SHARED));
  handle(SIGUSR1, onJumpSignal);
  handle(SIGUSR2, onTimer);
  Task task{std::strtoull(argv[1], nullptr, 10), 20};
  task.random();
  loadsFreely = task.random() % 3 == 0;
  actMany(task);
  runThreads(task, Workers, std::atoi(argv[2]), 0);
  std::printf("sum %u leaves %lu\n", task.sum, *leafCalls);
}
