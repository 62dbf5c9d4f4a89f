// What libweft-code.so gives the runtime: the functions of <weft/code.h>, as one table.
#pragma once

#include <weft/code.h>

namespace weft {

struct CodeLibrary {
  decltype(weft_code_subscribe) *subscribe;
  decltype(weft_code_unsubscribe) *unsubscribe;
  decltype(weft_code_lookup) *lookup;
  decltype(weft_code_binary_at) *binaryAt;
  decltype(weft_code_filter_new) *newFilter;
  decltype(weft_code_filter_matches) *matches;
  decltype(weft_code_filter_free) *freeFilter;
  decltype(weft_code_open) *open;
  decltype(weft_code_close) *close;
  decltype(weft_code_lookup_in) *lookUpIn;
};

inline constexpr char CodeLibraryFile[] = "libweft-code.so";
// The number is raised whenever the table changes.
inline constexpr char CodeLibrarySymbol[] = "weft_code_library_2";

} // namespace weft
