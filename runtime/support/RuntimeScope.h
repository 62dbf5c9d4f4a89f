// What the runtime needs around anything but a hot path.
#pragma once

namespace weft {

// While one exists, this thread takes no signals, cannot be cancelled and runs no hooks, so it may
// hold the runtime's locks. errno and the floating-point state keep their values. Scopes nest, and
// an inner one does nothing.
class RuntimeScope {
public:
  RuntimeScope();
  RuntimeScope(const RuntimeScope &) = delete;
  RuntimeScope &operator=(const RuntimeScope &) = delete;
  ~RuntimeScope();

private:
  bool isOutermost_;
  int savedErrno_ = 0;
};

} // namespace weft
