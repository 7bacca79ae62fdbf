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

}  // namespace ricci::core
