#pragma once

#include "eval/notation/trace.hpp"

namespace ricci::core::notation {

/// Gives the lowered form of an earlier value.
using TensorOf = std::function<NodePtr(const Varying&)>;

/// Records `object[subscript]`, where the object or one of the subscripts is a stand-in.
Value record_read(Trace& trace, const Value& object, const Value& subscript);

/// A view where the subscripts are affine, and a gather where they are not. Fails if one is out of range.
NodePtr lower_read(const Trace& trace, const Varying& read, const Read& form, const TensorOf& tensor_of);

}  // namespace ricci::core::notation
