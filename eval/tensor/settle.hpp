#pragma once

#include <span>

#include "eval/context.hpp"
#include "eval/value.hpp"

namespace ricci::core {

/// Forces, in one plan, the deferred tensors in the values and in their tuples and dicts. A container costs
/// only as much as was stored in it since it was last settled.
void settle(Context& context, std::span<const Value* const> values);

/// Settles a value, gives a constant its elements, and waits for the devices.
void realize(Context& context, const Value& value);

/// Waits for all the work that the session's devices have been given.
void await_devices(Context& context);

/// Finishes the recent results that alone keep alive inputs much larger than themselves. False if none does.
bool release_inputs(Context& context);

/// Releases inputs whenever memory has grown, so that `total = total + load(path)` does not hoard its terms.
class InputReleaser {
 public:
  void release_if_due(Context& context);

 private:
  std::size_t lowest_live_ = 0;
};

}  // namespace ricci::core
