#include "eval/tensor/few_elements.hpp"

#include <cstring>

namespace ricci::core {
namespace {

struct StridedCopy {
  const Shape& shape;
  const Strides& source_strides;
  const Strides& target_strides;

  template <std::int64_t size>
  void from_axis(std::size_t axis, const std::byte* source, std::byte* target) const {
    if (axis == shape.size()) {
      std::memcpy(target, source, size);
      return;
    }
    const bool is_last = axis + 1 == shape.size();
    const std::int64_t source_step = source_strides[axis] * size;
    const std::int64_t target_step = target_strides[axis] * size;
    for (std::int64_t index = 0, extent = shape[axis]; index < extent; ++index) {
      if (is_last) {
        std::memcpy(target + index * target_step, source + index * source_step, size);
      } else {
        from_axis<size>(axis + 1, source + index * source_step, target + index * target_step);
      }
    }
  }
};

}  // namespace

void copy_elements(DType dtype, const Shape& shape, const std::byte* source, const Strides& source_strides,
                   std::byte* target, const Strides& target_strides) {
  const StridedCopy copy{shape, source_strides, target_strides};
  visit_size(dtype, [&]<class T>(T) { copy.from_axis<sizeof(T)>(0, source, target); });
}

}  // namespace ricci::core
