// Lets two visitors share one walk.
#pragma once

#include <weft/reader.hpp>

namespace weft::dump {

template <class First, class Second> class VisitorPair : public reader::Visitor {
public:
  VisitorPair(First &first, Second &second) : first_(first), second_(second) {}

  void beginThread(const reader::Thread &thread) override {
    first_.beginThread(thread);
    second_.beginThread(thread);
  }
  void enter(const reader::Call &call) override {
    first_.enter(call);
    second_.enter(call);
  }
  void leave(const reader::Call &call) override {
    first_.leave(call);
    second_.leave(call);
  }
  void abandon(const reader::Call &call) override {
    first_.abandon(call);
    second_.abandon(call);
  }
  void note(const reader::Note &note) override {
    first_.note(note);
    second_.note(note);
  }
  void gap(std::uint64_t ns, std::uint32_t depth) override {
    first_.gap(ns, depth);
    second_.gap(ns, depth);
  }
  void endThread(const reader::Thread &thread) override {
    first_.endThread(thread);
    second_.endThread(thread);
  }

private:
  First &first_;
  Second &second_;
};

} // namespace weft::dump
