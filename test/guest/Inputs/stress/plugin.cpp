// The library that the stress test loads and unloads.
#define CALLED [[gnu::noinline, clang::disable_tail_calls]]

static unsigned factor;

[[gnu::constructor]] static void pluginLoaded() { factor = 31; }
[[gnu::destructor]] static void pluginUnloaded() { factor = 0; }

CALLED static unsigned pluginLeaf(unsigned value) {
  if (value % 4 == 0)
    throw value + factor;
  return value * factor;
}

extern "C" CALLED unsigned pluginEntry(unsigned value) { return pluginLeaf(value) + 1; }
