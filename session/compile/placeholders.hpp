#pragma once

#include <set>

#include "eval/context.hpp"
#include "eval/value.hpp"
#include "expr/graph.hpp"
#include "session/compile/recording.hpp"

namespace ricci::core {

/// The values of one recorded run that depend on its arguments. Each is a node that lacks a value, and stands
/// for a plain number or for a tensor of one element.
///
/// A plain one is *mixed* if it is an integer for some arguments and a float for others, as `max(a, 0)` is.
/// Its node is that of the float, and must not reach a rule that could tell the difference.
class Placeholders {
 public:
  using Id = Recording::Id;

  Placeholders(Recording& recording, Environment& environment, bool may_join);

  [[nodiscard]] Recording& recording() const { return recording_; }

  /// A new one for an operation's result.
  NodePtr plain(Id id);
  NodePtr tensor(Id id);

  /// A mixed one, whose `real` is right whether it is the integer or not.
  NodePtr mixed(Id is_integer, Id integer, Id real);

  /// `yes` if the test holds, else `no`, each of its own kind. Nothing unless both are plain bools, or both
  /// plain integers or floats.
  std::optional<Value> join(Context& context, Id test, const Value& yes, const Value& no);

  /// Whether the run has gone on with one value, or one set of variables, for two ways.
  void note_join() { has_joined_ = true; }
  [[nodiscard]] bool has_joined() const { return has_joined_; }

  [[nodiscard]] bool is_mixed(const Value& value) const;

  // The parts of a mixed one. The last two give any other value as it is.
  [[nodiscard]] Id integer_test(const Value& value) const;
  Value as_integer(const Value& value);
  Value as_float(const Value& value);

  [[nodiscard]] static bool is_unknown(const Value& value);

  /// Whether it is a plain number, or stands for one.
  [[nodiscard]] bool is_plain(const Value& value) const;

  /// Whether a transform within the program follows it.
  [[nodiscard]] bool is_transformed(const Value& value) const;

  /// Adds the work under a node to the recording.
  Id id_of(Context& context, const NodePtr& given);

  /// Likewise for a real number or a tensor of rank 0, as a float64.
  Id real_id_of(Context& context, const Value& value);

  /// Likewise for whether it is true.
  Id truth_id_of(Context& context, const NodePtr& node);

 private:
  struct Integer {
    Id test;  ///< Whether the number is this.
    Id value;
  };

  /// Of a plain integer or a mixed one. Nothing for a float.
  std::optional<Integer> integer_in(Context& context, const Value& value);

  /// Of a node whose operands have theirs.
  Id number(Context& context, const NodePtr& node);

  Recording& recording_;
  Level level_;
  Device device_;
  std::map<NodePtr, Id> ids_;
  std::set<NodePtr> plain_;
  std::map<NodePtr, Integer> integers_;  // Of the mixed ones.
  bool may_join_;
  bool has_joined_ = false;
};

/// Of a number or a tensor.
DType dtype_of(const Value& value);

}  // namespace ricci::core
