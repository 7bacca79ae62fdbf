#pragma once

#include <cstddef>

namespace ricci::core::cpu {

/// Copies to memory that will have left the cache before it is read, without first loading its lines.
void stream_copy(std::byte* to, const std::byte* from, std::size_t bytes);

/// Orders this thread's streamed copies before its later stores, so that other threads see them.
void finish_streaming();

}  // namespace ricci::core::cpu
