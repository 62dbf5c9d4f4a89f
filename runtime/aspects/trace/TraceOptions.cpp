#include "runtime/aspects/trace/TraceOptions.h"

#include "common/pointcut/AspectOptions.h"
#include "runtime/platform/Files.h"
#include "runtime/record/AdaptiveClock.h"
#include "runtime/support/Allocator.h"
#include "runtime/support/PublicError.h"
#include "runtime/support/Run.h"

namespace weft {
namespace {

constexpr const char *Keys[] = {"dir",  "values",   "under", "min",      "ring",      "slow",
                                "keep", "clock",    "start", "max-text", "max-items", "max-depth",
                                "what", "max-size", "argv",  "overhead", "slow-in",   nullptr};

constexpr std::uint64_t DefaultRingBytes = 4 << 20;
constexpr std::uint64_t MaxRingBytes = 4ULL << 30;
// One buffer is being filled, so a ring of one would at times hold nothing.
constexpr std::size_t MinRingBuffers = 2;
constexpr std::uint64_t LeastMaxBytes = 1 << 20;
constexpr std::uint64_t DefaultKeptSnapshots = 8;

// The options that say how the file is written, and so cannot change once it has begun.
struct FixedOption {
  std::string_view key;
  bool (*agree)(const RecorderSettings &, const RecorderSettings &);
};

template <auto Setting> bool agreeOn(const RecorderSettings &one, const RecorderSettings &other) {
  return one.*Setting == other.*Setting;
}

bool agreeOnDirectory(const RecorderSettings &one, const RecorderSettings &other) {
  return std::strcmp(one.directory, other.directory) == 0;
}

constexpr FixedOption FixedOptions[] = {{"dir", agreeOnDirectory},
                                        {"ring", agreeOn<&RecorderSettings::ringBuffers>},
                                        {"slow", agreeOn<&RecorderSettings::slowNs>},
                                        {"min", agreeOn<&RecorderSettings::minNs>},
                                        {"keep", agreeOn<&RecorderSettings::keptSnapshots>},
                                        {"max-size", agreeOn<&RecorderSettings::maxBytes>},
                                        {"argv", agreeOn<&RecorderSettings::recordsArguments>},
                                        {"clock", agreeOn<&RecorderSettings::adaptive>}};

// Of WEFT's options, dir= may be relative to where the program started, and start= has done its work.
bool carriesOver(std::string_view key, bool hasBegun) {
  return key != "dir" && key != "start" &&
         !(hasBegun && std::ranges::count(FixedOptions, key, &FixedOption::key) != 0);
}

// Sets `result` to whether the option is `yes`, if it is given.
bool readChoice(const weft_option *option, const char *yes, const char *no, bool &result,
                weft_error *error) {
  if (!option)
    return true;
  result = std::strcmp(option->value, yes) == 0;
  return result || std::strcmp(option->value, no) == 0 ||
         weft_fail(error, "%s=%s: expected %s or %s", option->key, option->value, yes, no);
}

// The program may change directory, and its children must write to the same place.
bool readDirectory(const char *given, RecorderSettings &settings, weft_error *error) {
  if (!*given)
    return weft_fail(error, "dir= needs a directory");
  Array<char> path;
  if (!(settings.hasOwnDirectory ? platform::appendAbsolutePath(given, path)
                                 : appendPathInRun(given, path)))
    return weft_fail(error, "the current directory is gone; give an absolute path with dir=");
  std::string_view text = path.data();
  while (text.size() > 1 && text.ends_with('/'))
    text.remove_suffix(1);
  settings.directory = keepText(text);
  return settings.directory || weft_fail(error, "out of memory");
}

bool readRing(const weft_aspect &aspect, RecorderSettings &settings, weft_error *error) {
  const weft_option *const ring = weft_aspect_option(&aspect, "ring");
  const weft_option *const slow = weft_aspect_option(&aspect, "slow");
  std::uint64_t bytes = DefaultRingBytes;
  std::uint64_t kept = DefaultKeptSnapshots;
  if (!weft_option_size(ring, &bytes, error) ||
      !weft_option_duration(slow, &settings.slowNs, error) ||
      !weft_option_count(weft_aspect_option(&aspect, "keep"), &kept, error))
    return false;
  if (bytes == 0 || bytes > MaxRingBytes)
    return weft_fail(error, "ring=%s: expected a size from 256K to 4G", ring->value);
  if (kept == 0 || (slow && settings.slowNs == 0))
    return weft_fail(error, "%s= must be more than zero", kept == 0 ? "keep" : "slow");
  if (ring || slow)
    settings.ringBuffers = std::max<std::size_t>(bytes / format::BufferBytes, MinRingBuffers);
  settings.keptSnapshots = kept;
  return true;
}

bool readOverhead(const weft_option *option, TraceOptions &options, weft_error *error) {
  if (!option)
    return true;
  constexpr double LeastPercent = 0.1, MostPercent = 1000;
  double percent = 0, unit = 0;
  const char *next = option->value;
  for (; (*next >= '0' && *next <= '9') || (*next == '.' && unit == 0); ++next) {
    percent = *next == '.' ? percent : percent * 10 + (*next - '0');
    unit = *next == '.' ? 1 : unit * 10;
  }
  percent /= std::max(unit, 1.0);
  if (std::strcmp(next, "%") != 0 || !(percent >= LeastPercent && percent <= MostPercent))
    return weft_fail(error, "overhead=%s: expected a percentage from 0.1%% to 1000%%, such as 3%%",
                     option->value);
  options.overhead = percent / 100;
  // Within a budget, the writer can afford to compress all but the newest part of a ring.
  RecorderSettings &settings = options.recorder;
  if (settings.ringBuffers >= 2 * MinRingBuffers)
    settings.archivedBuffers =
        settings.ringBuffers - std::max(settings.ringBuffers / 4, MinRingBuffers);
  return true;
}

bool readSlowIn(const weft_aspect &aspect, TraceOptions &options, weft_error *error) {
  const char *const terms = weft_aspect_pointcut(&aspect, "slow-in");
  if (terms && !*terms)
    return weft_fail(error, "slow-in= needs a function, as in slow-in=serve");
  if (Message message; terms && !options.slowIn.parse(terms, {}, message))
    return weft_fail(error, "slow-in: %s", message.text());
  return true;
}

bool readMaxSize(const weft_option *option, RecorderSettings &settings, weft_error *error) {
  if (!option || !weft_option_size(option, &settings.maxBytes, error))
    return !option;
  if (settings.maxBytes < LeastMaxBytes)
    return weft_fail(error, "max-size=%s: expected at least 1M", option->value);
  return settings.maxBytes > (settings.ringBuffers + 1) * format::BufferBytes ||
         weft_fail(error, "max-size=%s has no room for one thread's ring; raise it, or lower ring=",
                   option->value);
}

bool readClock(const weft_aspect &aspect, RecorderSettings &settings, weft_error *error) {
  if (!weft_option_duration(weft_aspect_option(&aspect, "min"), &settings.minNs, error))
    return false;
  const bool needsEveryLength =
      settings.minNs || (settings.slowNs && settings.slowNs < 2 * writer::CoarseTickNs);
  // A budget drops the calls that would not be timed, and has better uses than keeping a tick going.
  settings.adaptive =
      settings.ringBuffers && !needsEveryLength && !weft_aspect_option(&aspect, "overhead");
  if (!readChoice(weft_aspect_option(&aspect, "clock"), "adaptive", "exact", settings.adaptive,
                  error))
    return false;
  return !(settings.adaptive && needsEveryLength) ||
         weft_fail(error, "min=, and slow= below 1ms, need every call timed; use clock=exact");
}

bool isPointcut(const char *text, const char *base, weft_error *error) {
  Pointcut pointcut;
  Message message;
  return !text || pointcut.parse(text, {.base = base}, message) || failWith(error, message);
}

bool read(const weft_aspect &aspect, const RecorderSettings *fromWeft, TraceOptions &options,
          weft_error *error) {
  options.aspect = &aspect;
  if (*aspect.pointcut)
    options.pointcut = aspect.pointcut;
  options.under = weft_aspect_pointcut(&aspect, "under");
  options.recorder.options = aspect.text;
  const weft_option *const dir = weft_aspect_option(&aspect, "dir");
  options.recorder.hasOwnDirectory = fromWeft && (dir || fromWeft->hasOwnDirectory);
  const char *const directory = fromWeft ? fromWeft->directory : ".";
  // Arguments can be secrets, as values can.
  options.recorder.recordsArguments = weft_aspect_option(&aspect, "values") != nullptr;
  return weft_aspect_allow(&aspect, Keys, error) &&
         readChoice(weft_aspect_option(&aspect, "argv"), "on", "off",
                    options.recorder.recordsArguments, error) &&
         isPointcut(options.pointcut, "all", error) && isPointcut(options.under, "all", error) &&
         readChoice(weft_aspect_option(&aspect, "start"), "on", "off", options.startsOn, error) &&
         readDirectory(dir ? dir->value : directory, options.recorder, error) &&
         readRing(aspect, options.recorder, error) && readClock(aspect, options.recorder, error) &&
         readOverhead(weft_aspect_option(&aspect, "overhead"), options, error) &&
         readSlowIn(aspect, options, error) &&
         readMaxSize(weft_aspect_option(&aspect, "max-size"), options.recorder, error) &&
         options.values.configure(aspect, error);
}

void appendItem(std::initializer_list<std::string_view> parts, Array<char> &text) {
  if (!text.empty())
    text.push(',');
  for (const std::string_view part : parts)
    text.append(part);
}

} // namespace

TraceOptions *readTraceOptions(const weft_aspect &aspect, const RecorderSettings *fromWeft,
                               Message &error) {
  auto *const options = create<TraceOptions>();
  weft_error reason{"out of memory"};
  if (options && read(aspect, fromWeft, *options, &reason))
    return options;
  destroy(options);
  error.addText(reason.message);
  return nullptr;
}

bool combineOptions(const char *given, const TraceOptions &fromWeft, const char *pointcut,
                    bool hasBegun, Array<char> &text, Message &error) {
  Array<AspectOption> items;
  if (!splitOptions(given, items, error))
    return false;
  if (std::ranges::none_of(items, [](const AspectOption &item) { return item.key.empty(); }))
    appendItem({pointcut}, text);
  for (const weft_option &option :
       std::span(fromWeft.aspect->options, fromWeft.aspect->option_count))
    if (carriesOver(option.key, hasBegun))
      appendItem({option.key, "=", option.quoted}, text);
  if (!items.empty())
    appendItem({given}, text);
  return (text.push('\0') && !text.failed()) || error.fail("out of memory");
}

bool fitsBegunTrace(const TraceOptions &options, const TraceOptions &begun, Message &error) {
  for (const auto &[key, agree] : FixedOptions)
    if (weft_aspect_option(options.aspect, key.data()) && !agree(options.recorder, begun.recorder))
      return error.fail("%s= was fixed when this process's trace began, with '%s'; leave it out",
                        key.data(), begun.recorder.options);
  return true;
}

} // namespace weft
