// The functions of <weft/samples.h>.
#include "runtime/aspects/profile/Sampler.h"
#include "runtime/entry/Lifetime.h"
#include "runtime/support/PublicError.h"
#include "runtime/support/SizedStruct.h"

using namespace weft;

bool weft_start_sampling_sized(const weft_sample_listener *given, size_t size, weft_error *error) {
  weft_sample_listener listener;
  if (!readSized(listener, given, size, "the listener", error))
    return false;
  if (!listener.take || listener.period_ns == 0)
    return weft_fail(error, "the listener needs `take`, and a period of more than zero");
  wakeRuntime();
  Message message;
  return startSampling({listener}, message) || failWith(error, message);
}

void weft_stop_sampling(void *data) { stopSampling(data); }
