#include "algebra/dtype.hpp"

namespace ricci::core {
namespace {

/// NumPy's `can_cast(from, to, "safe")`, which counts float64 as safe for every integer.
bool casts_safely(DType from, DType to) {
  const DTypeInfo& source = info(from);
  const DTypeInfo& target = info(to);
  if (source.kind > target.kind) {
    return false;
  }
  if (source.kind == target.kind) {
    return from == to || source.size < target.size;
  }
  if (is_complex(to)) {
    return casts_safely(from, real_dtype(to));
  }
  return source.kind == DTypeKind::boolean || source.size < target.size || to == DType::float64;
}

template <class Predicate>
std::optional<DType> first_dtype(Predicate accepts) {
  for (std::size_t index = 0; index < dtype_count; ++index) {
    if (accepts(static_cast<DType>(index))) {
      return static_cast<DType>(index);
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<DType> dtype_named(std::string_view name) {
  return first_dtype([&](DType dtype) { return info(dtype).name == name; });
}

DType promote(DType left, DType right) {
  if (left == right || left == DType::bool_) {
    return right;
  }
  return first_dtype([&](DType to) { return casts_safely(left, to) && casts_safely(right, to); }).value();
}

DType promote_to_kind(DType dtype, DTypeKind kind) {
  return first_dtype([&](DType to) { return info(to).kind >= kind && casts_safely(dtype, to); }).value();
}

}  // namespace ricci::core
