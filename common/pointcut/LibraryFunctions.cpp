#include "common/pointcut/LibraryFunctions.h"

#include "common/pointcut/Patterns.h"

namespace weft {
namespace {

using namespace syntax;
using enum LibraryGroup;

constexpr LibraryFunctions InC[] = {
    {Alloc, "return=null,errno=ENOMEM",
     "malloc\ncalloc\nrealloc\nreallocarray\naligned_alloc\nmemalign\nvalloc\nstrdup\n"
     "strndup\nwcsdup\n"},
    {Alloc, "return=ENOMEM", "posix_memalign\n"},
    {Alloc, "return=-1,errno=ENOMEM", "asprintf\nvasprintf\nmmap\nmremap\n"},
    {Alloc, nullptr, "free\nmunmap\n"},
    {Io, "return=-1,errno=EIO",
     "open\nopenat\ncreat\nclose\nread\npread\nreadv\nwrite\npwrite\nwritev\nlseek\nfsync\n"
     "fdatasync\nftruncate\nstat\nfstat\nlstat\nrename\nunlink\nremove\nmkdir\nrmdir\n"
     "mkstemp\nclosedir\nsendfile\nsocket\nbind\nlisten\nconnect\naccept\naccept4\nsend\n"
     "sendto\nsendmsg\nrecv\nrecvfrom\nrecvmsg\nfseek\nfseeko\nftell\nftello\ngetline\n"
     "getdelim\nprintf\nvprintf\nfprintf\nvfprintf\ndprintf\n"},
    {Io, "return=-1,errno=EMFILE", "pipe\npipe2\ndup\n"},
    {Io, "return=null,errno=EIO",
     "fopen\nfdopen\nfreopen\ntmpfile\npopen\nfgets\nopendir\nreaddir\n"},
    {Io, "return=0,errno=EIO", "fread\nfwrite\n"},
    {Io, "return=EOF,errno=EIO",
     "fclose\nfflush\nfgetc\ngetc\ngetchar\nfputc\nputc\nputchar\nfputs\nputs\nfscanf\nscanf\n"},
    {Lock, nullptr,
     "pthread_mutex_lock\npthread_mutex_trylock\npthread_mutex_timedlock\n"
     "pthread_mutex_clocklock\npthread_mutex_unlock\npthread_rwlock_rdlock\n"
     "pthread_rwlock_tryrdlock\npthread_rwlock_timedrdlock\npthread_rwlock_clockrdlock\n"
     "pthread_rwlock_wrlock\npthread_rwlock_trywrlock\npthread_rwlock_timedwrlock\n"
     "pthread_rwlock_clockwrlock\npthread_rwlock_unlock\npthread_spin_lock\n"
     "pthread_spin_trylock\npthread_spin_unlock\npthread_cond_wait\npthread_cond_timedwait\n"
     "pthread_cond_clockwait\npthread_cond_signal\npthread_cond_broadcast\nsem_wait\n"
     "sem_trywait\nsem_timedwait\nsem_clockwait\nsem_post\nmtx_lock\nmtx_trylock\n"
     "mtx_timedlock\nmtx_unlock\ncnd_wait\ncnd_timedwait\ncnd_signal\ncnd_broadcast\n"},
    {Other, "return=EAGAIN", "pthread_create\n"},
    {Other, "return=-1,errno=EAGAIN", "fork\n"},
};

// std::mutex and its kin are left out: they are inline code that calls the functions above.
constexpr LibraryFunctions InStd[] = {
    {Io, "return=null,errno=EIO", "std::basic_filebuf::open\nstd::basic_filebuf::close\n"},
    {Io, nullptr,
     "std::basic_ostream::write\nstd::basic_ostream::put\nstd::basic_ostream::flush\n"
     "std::basic_istream::read\nstd::basic_istream::get\nstd::basic_istream::getline\n"
     "std::getline\n"},
    {Lock, nullptr,
     "std::condition_variable::wait\nstd::condition_variable::notify_one\n"
     "std::condition_variable::notify_all\n"},
};

constexpr LibraryFunctions ThrowingNew{Alloc, "throw=std::bad_alloc"};
constexpr LibraryFunctions NothrowNew{Alloc, "return=null"};
constexpr LibraryFunctions Delete{Alloc, nullptr};

const LibraryFunctions *findIn(std::span<const LibraryFunctions> table, auto isSought) {
  for (const LibraryFunctions &row : table)
    for (std::string_view names = row.names; !names.empty();)
      if (isSought(takeEntry(names)))
        return &row;
  return nullptr;
}

const LibraryFunctions *findOperator(std::string_view name, std::string_view parameters) {
  // The placement forms allocate nothing.
  if (parameters.find(", void") != NotFound)
    return nullptr;
  if (name == "operator delete" || name == "operator delete[]")
    return &Delete;
  if (name != "operator new" && name != "operator new[]")
    return nullptr;
  return parameters.find("nothrow_t") != NotFound ? &NothrowNew : &ThrowingNew;
}

bool isInstanceOf(std::string_view plain, std::string_view name) {
  std::size_t at = 0;
  for (const char character : plain) {
    at = skipTemplateArguments(name, at);
    if (charAt(name, at++) != character)
      return false;
  }
  return skipTemplateArguments(name, at) == name.size();
}

} // namespace

const LibraryFunctions *findInLibraries(const FunctionFacts &function) {
  const std::string_view name = function.name;
  if (hasAt(name, 0, "operator "))
    return findOperator(name, function.parameters);
  if (hasAt(name, 0, "std::"))
    return findIn(InStd, [&](std::string_view plain) { return isInstanceOf(plain, name); });
  // The program may have a function of its own with one of these names.
  if (hasAt(function.symbol, 0, "_Z") || (function.is(LocalSymbol) && !function.is(InSystemHeader)))
    return nullptr;
  return findIn(InC, [&](std::string_view plain) { return plain == name; });
}

} // namespace weft
