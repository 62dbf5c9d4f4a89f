// The hooks that woven code calls as it throws, catches and cleans up.
#include "runtime/advice/Exceptions.h"
#include "runtime/entry/Hooks.h"

using namespace weft;

void __weft_throw(const Site *site, const char *file, std::uint32_t line, const void *object,
                  const void *typeInfo) {
  announceException(WEFT_THROWN, {static_cast<const abi::TypeInfo *>(typeInfo), object}, *site,
                    file, line);
}

void __weft_rethrow(const Site *site, const char *file, std::uint32_t line,
                    const void *const *cxaGlobals) {
  // Here a foreign exception cannot be told from the end of the thread.
  if (const abi::Thrown thrown = abi::thrownCaughtLast(*cxaGlobals); thrown.type)
    announceException(WEFT_RETHROWN, thrown, *site, file, line);
}

void __weft_rethrow_pointer(const Site *site, const char *file, std::uint32_t line,
                            const void *const *exceptionPointer) {
  if (const abi::Thrown thrown = abi::thrownAt(*exceptionPointer); thrown.type)
    announceException(WEFT_RETHROWN, thrown, *site, file, line);
}

void __weft_catch(const Site *site, const char *file, std::uint32_t line,
                  const _Unwind_Exception *exception) {
  if (!abi::endsThread(*exception))
    announceException(WEFT_CAUGHT, abi::thrownIn(*exception), *site, file, line);
}

void __weft_clean_up(const Site *site, const _Unwind_Exception *exception) {
  if (!abi::endsThread(*exception))
    announceException(WEFT_CLEAN_UP, abi::thrownIn(*exception), *site, "", 0);
}
