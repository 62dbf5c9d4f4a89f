#include "common/format/ShadowStack.h"

#include <gtest/gtest.h>

#include <random>
#include <vector>

namespace weft::format {
namespace {

constexpr std::uintptr_t MainStack = 0x7ffc'0010'0000;
constexpr std::uintptr_t OtherStack = 0x5555'0010'0000;

// Functions are letters, and open() spells the open calls, outermost first.
class Thread {
public:
  void apply(RawKind kind, std::uint32_t function, std::uintptr_t address) {
    apply({RawEvent::describe(kind, function, address), 1});
  }

  void apply(const RawEvent &event) {
    const RawKind kind = event.kind();
    {
      PlainSteps plain(stack_, 0);
      if (kind == RawKind::Enter ? plain.enter(event, 1)
                                 : kind == RawKind::Return && plain.leave(event))
        return;
    }
    for (const Step &step : stack_.apply(event, 1))
      if (step.kind == Step::Jump)
        jumpedOut += static_cast<char>(step.call.function);
  }

  void enter(char function, std::uintptr_t address) { apply(RawKind::Enter, function, address); }
  void leave(char function, std::uintptr_t address) { apply(RawKind::Return, function, address); }
  void at(RawKind kind, std::uintptr_t address) { apply(kind, 0, address); }

  std::string open() const {
    std::string letters;
    for (const OpenCall &call : stack_.calls())
      letters += static_cast<char>(call.function);
    return letters;
  }

  // A thread whose events begin now, as in a ring.
  Thread restated() const {
    Thread later;
    for (const OpenCall &call : stack_.calls())
      later.apply(call.asInherited());
    if (const std::optional<RawEvent> event = stack_.restatedSwitch())
      later.apply(*event);
    return later;
  }

  std::string jumpedOut;

private:
  ShadowStack stack_;
};

Thread inThreeCalls() {
  Thread thread;
  thread.enter('a', MainStack);
  thread.enter('b', MainStack - 0x100);
  thread.enter('c', MainStack - 0x200);
  return thread;
}

TEST(ShadowStack, ALandingClosesTheCallsBelowIt) {
  Thread thread = inThreeCalls();
  thread.at(RawKind::Land, MainStack - 0xf0);
  EXPECT_EQ(thread.open(), "a");
  EXPECT_EQ(thread.jumpedOut, "cb");
}

TEST(ShadowStack, AnEntryAboveOpenCallsShowsAnUnseenJump) {
  Thread thread = inThreeCalls();
  thread.enter('d', MainStack - 0x80);
  EXPECT_EQ(thread.open(), "ad");
}

TEST(ShadowStack, AReturnClosesWhatAnUnseenJumpLeft) {
  Thread thread = inThreeCalls();
  thread.leave('b', MainStack - 0x100);
  EXPECT_EQ(thread.open(), "a");
  EXPECT_EQ(thread.jumpedOut, "c");
}

TEST(ShadowStack, AReturnFromAnUnknownCallChangesNothing) {
  Thread thread = inThreeCalls();
  thread.leave('x', MainStack - 0x100);
  EXPECT_EQ(thread.open(), "abc");
}

TEST(ShadowStack, ASignalStackNestsWhereverItLies) {
  for (const std::uintptr_t stack : {OtherStack, MainStack + 0x100000}) {
    Thread thread = inThreeCalls();
    thread.enter('h', stack);
    EXPECT_EQ(thread.open(), "abch");
    thread.at(RawKind::Land, MainStack - 0xf0);
    EXPECT_EQ(thread.jumpedOut, "hcb");
  }
}

TEST(ShadowStack, ASignalStackMayBeALocalArray) {
  Thread thread;
  thread.enter('a', MainStack);
  thread.enter('b', MainStack - 0x2100);
  thread.enter('h', MainStack - 0xe00);
  EXPECT_EQ(thread.open(), "abh");
  thread.at(RawKind::Land, MainStack - 0x20f0);
  EXPECT_EQ(thread.open(), "a");
}

TEST(ShadowStack, AHugeFrameIsStillTheCaller) {
  Thread thread;
  thread.enter('a', MainStack);
  thread.enter('b', MainStack - 0x100000);
  thread.leave('b', MainStack - 0x100000);
  thread.enter('c', MainStack - 0x100000);
  EXPECT_EQ(thread.open(), "ac");
  EXPECT_EQ(thread.jumpedOut, "");
}

TEST(ShadowStack, PositionsWrap) {
  constexpr std::uintptr_t Boundary = std::uintptr_t{1} << 40;
  Thread thread;
  thread.enter('a', Boundary + 0x40);
  thread.enter('b', Boundary - 0x40);
  thread.at(RawKind::Land, Boundary - 0x30);
  EXPECT_EQ(thread.open(), "a");
}

TEST(ShadowStack, AFiberThatSwitchesUnseenIsParkedAndResumed) {
  Thread thread = inThreeCalls();
  thread.enter('f', OtherStack);
  thread.leave('c', MainStack - 0x200);
  EXPECT_EQ(thread.open(), "ab");
  thread.enter('g', OtherStack - 0x100);
  EXPECT_EQ(thread.open(), "abfg");
  EXPECT_EQ(thread.jumpedOut, "");
}

TEST(ShadowStack, EventsMayBeginInAFiber) {
  Thread thread;
  thread.enter('f', OtherStack);
  thread.apply(RawKind::SwitchAway, FiberReach, OtherStack - 0x20000);
  EXPECT_EQ(thread.open(), "");
  thread.apply(RawKind::SwitchBack, ThreadStack, MainStack - 0x100);
  thread.enter('a', MainStack - 0x110);
  thread.apply(RawKind::SwitchAway, ThreadStack, MainStack - 0x200);
  thread.apply(RawKind::SwitchBack, FiberReach, OtherStack - 0x20000);
  EXPECT_EQ(thread.open(), "af");
}

TEST(ShadowStack, AFiberEndsWhereItsHintSays) {
  Thread thread = inThreeCalls();
  thread.enter('f', MainStack - 0x10000);
  thread.apply(RawKind::SwitchAway, 0x8000 / 16, MainStack - 0x10100);
  EXPECT_EQ(thread.open(), "abc");
}

TEST(ShadowStack, TheSwitchBackHomeMayBeUnseen) {
  Thread thread;
  thread.apply(RawKind::SwitchAway, ThreadStack, MainStack);
  thread.enter('a', MainStack - 0x100);
  thread.apply(RawKind::SwitchAway, ThreadStack, MainStack - 0x200);
  thread.enter('f', OtherStack);
  EXPECT_EQ(thread.open(), "af");
}

TEST(ShadowStack, ABufferRestatesASwitch) {
  Thread thread;
  thread.enter('a', MainStack);
  thread.enter('b', MainStack - 0x2100);
  thread.apply(RawKind::SwitchAway, ThreadStack, MainStack - 0x2200);
  Thread later = thread.restated();
  later.enter('f', MainStack - 0x1800);
  EXPECT_EQ(later.open(), "abf");
}

// Random calls, returns, jumps and switches among fibers whose small stacks lie side by side.
TEST(ShadowStack, FollowsRandomFibers) {
  constexpr std::size_t Stacks = 6;
  constexpr std::size_t MaxDepth = 12;
  for (unsigned seed = 0; seed < 100; ++seed) {
    std::mt19937 random(seed);
    Thread thread;
    std::vector<std::string> calls(Stacks);
    std::vector<bool> hasRun(Stacks);
    std::size_t current = 0;
    const auto frame = [&](std::size_t depth) {
      return (current == 0 ? MainStack : OtherStack + current * 0x1000) - depth * 0x100;
    };
    const auto stackPointer = [&] { return frame(calls[current].size()) + 0x10; };
    // Traces of format 1 have no hints.
    const auto hint = [&]() -> std::uint32_t {
      const std::uint32_t known = current == 0 ? std::uint32_t{ThreadStack} : FiberReach;
      return seed < 50 ? UnknownStack : known;
    };
    const auto call = [&] {
      const char function = static_cast<char>('a' + random() % 26);
      thread.enter(function, frame(calls[current].size()));
      calls[current] += function;
    };
    call();
    hasRun[0] = true;
    for (int step = 0; step < 500; ++step) {
      std::string &open = calls[current];
      const unsigned choice = random() % 10;
      if (choice < 4 && open.size() < MaxDepth) {
        call();
      } else if (choice < 7 && open.size() > 1) {
        thread.leave(open.back(), frame(open.size() - 1));
        open.pop_back();
      } else if (choice == 7) {
        open.resize(1 + random() % open.size());
        thread.at(RawKind::Land, stackPointer());
      } else if (const std::size_t next = random() % Stacks; next != current) {
        thread.apply(RawKind::SwitchAway, hint(), stackPointer());
        current = next;
        if (hasRun[current])
          thread.apply(RawKind::SwitchBack, hint(), stackPointer());
        else
          call();
        hasRun[current] = true;
      }
      ASSERT_EQ(thread.open(), calls[0] + (current == 0 ? "" : calls[current]))
          << "seed " << seed << ", step " << step;
    }
  }
}

} // namespace
} // namespace weft::format
