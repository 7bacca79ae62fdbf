#pragma once

#include <span>

#include "algebra/element_file.hpp"
#include "algebra/kernel.hpp"
#include "eval/context.hpp"
#include "expr/graph.hpp"

namespace ricci::core {

/// Null unless the node's elements are still only in a file.
inline const IElementFile* file_of(const GraphNode& node) {
  const auto* data = std::get_if<Data>(&node.primitive());
  return data != nullptr && !node.finished() ? data->file.get() : nullptr;
}

/// Finishes such a node, if memory allows, and leaves any other alone.
void read_whole(Context& context, GraphNode& node);

/// Runs a kernel on the host a block at a time, reading what each needs. An input that has a file has no
/// storage. The parts of a reduction are combined pairwise.
void run_from_files(Context& context, const Kernel& kernel, std::span<const Array> inputs,
                    std::span<const IElementFile* const> files, const Array& output);

}  // namespace ricci::core
