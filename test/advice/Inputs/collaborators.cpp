#include "collaborators.h"

int c_double(int value) { return 2 * value; }

static int helper() { return 1; }

namespace app {

bool Db::write(int amount) {
  total += amount;
  return true;
}
int Db::put(int /*key*/) { return 1; }
int Db::put(const std::string & /*key*/) { return 2; }
int Db::get() { return 1; }
int Db::get() const { return 2; }
std::size_t Db::size() const noexcept { return 1; }
const std::string &Db::name() const {
  static const std::string name = "real";
  return name;
}
bool Db::operator<(const Db &other) const { return total < other.total; }
Db *Db::open(const char * /*path*/) { return new Db; }

Shape::~Shape() = default;
Shape *Shape::self() { return this; }
int Shape::plain() { return 1; }
Label::~Label() = default;
int Square::sides(int scale) const { return 4 * scale; }
int Square::sides(long /*scale*/) const { return 0; }
Square *Square::self() { return this; }
int Square::plain() { return 2; }

template <class T> int width(const Db & /*first*/, const Db & /*second*/) { return sizeof(T); }
template int width<char>(const Db &, const Db &);
template int width<int>(const Db &, const Db &);
template <class T>
std::vector<T> Box<T>::merge(const std::vector<T> &left, const std::vector<T> & /*right*/) {
  return left;
}
template struct Box<int>;
template struct Box<std::string>;

std::string greet(std::string name) { return name.insert(0, "hello "); }
std::size_t sink(std::string &&text) { return text.size(); }
Pinned pin(int value) { return Pinned(value); }
int consume(std::unique_ptr<int> owner, std::vector<std::unique_ptr<int>> & /*more*/) {
  return *owner;
}
int sum(int count, ...) { return count; }
int S0_read() { return 0; }
int S1_read() { return 1; }
int notWoven() { return 1; }
int light() { return 1; }
int callOwnHelper() { return helper(); }

} // namespace app
