#pragma once

#include <set>

#include "eval/context.hpp"
#include "eval/value.hpp"
#include "expr/graph.hpp"
#include "session/compile/recording.hpp"

namespace ricci::core {

/// The values of one recorded run that depend on its arguments. Each is a node that lacks a value, and stands
/// for a plain number or for a tensor of one element.
class Placeholders {
 public:
  using Id = Recording::Id;

  Placeholders(Recording& recording, Environment& environment);

  [[nodiscard]] Recording& recording() const { return recording_; }

  /// A new one for an operation's result.
  NodePtr plain(Id id);
  NodePtr tensor(Id id);

  [[nodiscard]] static bool is_unknown(const Value& value);

  /// Whether it is a plain number, or stands for one.
  [[nodiscard]] bool is_plain(const Value& value) const;

  /// Whether a transform within the program follows it.
  [[nodiscard]] bool is_transformed(const Value& value) const;

  /// Adds the work under a node to the recording.
  Id id_of(Context& context, const NodePtr& given);

  /// Likewise for a real number or a tensor of rank 0, as a float64.
  Id real_id_of(Context& context, const Value& value);

 private:
  /// Of a node whose operands have theirs.
  Id number(Context& context, const NodePtr& node);

  Recording& recording_;
  Level level_;
  Device device_;
  std::map<NodePtr, Id> ids_;
  std::set<NodePtr> plain_;
};

}  // namespace ricci::core
