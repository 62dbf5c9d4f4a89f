// Makes many calls to a mocked method: mocked CALLS weft|gmock|none
#include <gmock/gmock.h>
#include <weft/weft.hpp>

struct Storage {
  virtual ~Storage() = default;
  virtual bool write(int amount) = 0;
};

struct MockStorage : Storage {
  MOCK_METHOD(bool, write, (int amount), (override));
};

struct Db {
  [[gnu::noinline]] bool write(int amount) { return (total += amount) == 0; }
  int total = 0;
};

template <class Writer> [[gnu::noinline]] static int writeMany(Writer &writer, int calls) {
  int written = 0;
  for (int call = 0; call < calls; ++call)
    written += writer.write(1);
  return written;
}

int main(int argc, char **argv) {
  if (argc != 3)
    return 2;
  const int calls = static_cast<int>(std::strtol(argv[1], nullptr, 10));
  const std::string_view kit = argv[2];
  if (kit == "gmock") {
    MockStorage storage;
    EXPECT_CALL(storage, write).WillRepeatedly(testing::Return(true));
    return writeMany<Storage>(storage, calls) != calls;
  }
  Db db;
  if (kit == "none")
    return writeMany(db, calls) != 0;
  const auto mock = weft::mock<&Db::write>([](int /*amount*/) { return true; });
  return writeMany(db, calls) != calls;
}
