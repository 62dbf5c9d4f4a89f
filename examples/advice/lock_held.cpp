// Reports each call that is made without a lock held, and who made it.
#include <weft/weft.hpp>

#include <cstdio>
#include <mutex>

class Db {
public:
  template <class Work> void withLock(Work work) {
    const std::lock_guard<std::mutex> lock(mutex_);
    work();
  }
  void write(int amount) { total_ += amount; }

private:
  std::mutex mutex_;
  int total_ = 0;
};

static void careful(Db &db) {
  db.withLock([&] { db.write(1); });
}

static void careless(Db &db) { db.write(2); }

int main() { // NOLINT(bugprone-exception-escape): a mistake in the pointcut should end it.
  const weft::Advice rule = weft::before(
      "Db::write",
      [](weft::Call &call) {
        const auto caller = call.caller();
        std::printf("%s called write(%s) without the lock\n", caller ? caller->name() : "a library",
                    call.argText(0).c_str());
      },
      weft::notUnder("Db::withLock"));

  Db db;
  careful(db);
  careless(db);
}
