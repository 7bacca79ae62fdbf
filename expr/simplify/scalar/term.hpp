#pragma once

#include <deque>
#include <functional>
#include <memory_resource>
#include <span>
#include <stop_token>
#include <variant>

#include "algebra/budget.hpp"
#include "algebra/op.hpp"
#include "algebra/scalar.hpp"
#include "expr/simplify/scalar/number.hpp"

namespace ricci::core {
class GraphNode;
}

// Element-wise formulas without shapes, in which equal terms are one object. The builders of arithmetic.hpp
// and functions.hpp keep them canonical.
namespace ricci::core::canonical {

class Terms;
struct TermNode;
struct Part;

enum class Kind : std::uint8_t {
  number,    ///< A float64 constant.
  literal,   ///< A constant of another dtype.
  constant,  ///< pi or e.
  atom,      ///< A graph node whose inside is not seen.
  sum,       ///< Terms with coefficients. A constant is a multiple of 1; `2 * x` is a sum of one part.
  product,   ///< Bases with exponents, and no coefficient. `exp(x)` is a power of e.
  call,      ///< Any other operation, and all arithmetic that is not in float64.
};

struct Atom {
  std::shared_ptr<GraphNode> node;
  std::string name;                    ///< Of the symbol that it is, or is a view of; else empty.
  std::vector<std::int64_t> position;  ///< Where that view starts.
};

/// The signs that a term may have where it is defined.
struct Signs {
  bool negative = true;
  bool zero = true;
  bool positive = true;
};

/// A handle, valid while its Terms lives. A null one stands for "no rule applies".
class Term {
 public:
  Term() = default;
  explicit Term(const TermNode& node) : node_(&node) {}

  explicit operator bool() const { return node_ != nullptr; }
  const TermNode* operator->() const { return node_; }
  bool operator==(const Term&) const = default;
  bool operator==(const Number& value) const { return is(Kind::number) && number() == value; }

  [[nodiscard]] bool is(Kind kind) const;
  [[nodiscard]] bool is(Op op) const;
  [[nodiscard]] Terms& terms() const;
  [[nodiscard]] std::span<const Part> parts() const;
  [[nodiscard]] Term operand(std::size_t index = 0) const;
  [[nodiscard]] const Number& number() const;
  [[nodiscard]] const Scalar& literal() const;
  [[nodiscard]] const Atom& atom() const;

  [[nodiscard]] bool is_integer() const { return is(Kind::number) && number().is_integer(); }
  [[nodiscard]] bool is_positive() const;
  [[nodiscard]] bool is_nonnegative() const;

 private:
  const TermNode* node_ = nullptr;
};

/// A term with its coefficient, a base with its exponent, or an operand with no weight.
struct Part {
  Term term;
  Term weight;
  bool operator==(const Part&) const = default;
};

struct TermNode {
  Kind kind = Kind::number;
  Op op = Op::cast;  ///< Of a call.
  DType dtype = DType::float64;
  std::span<const Part> parts;  ///< In the order in which they are written.
  std::variant<std::monostate, const Number*, const Scalar*, const Atom*> leaf;

  // The rest follow from those, and from what was built before.
  Terms* terms = nullptr;
  std::size_t id = 0;  ///< Counts from 0, so an operand's is lower.
  Signs signs;
  float bits = 0;          ///< The most that any of its weights has.
  double length = 1;       ///< About how many characters it takes to write.
  double degree = 0;       ///< In all its atoms together.
  Term first_atom;         ///< Of those under it, in their order.
  mutable Term primitive;  ///< What `split_content` found.
};

inline bool Term::is(Kind kind) const {
  return node_->kind == kind;
}

inline bool Term::is(Op op) const {
  return is(Kind::call) && node_->op == op;
}

inline Terms& Term::terms() const {
  return *node_->terms;
}

inline std::span<const Part> Term::parts() const {
  return node_->parts;
}

inline Term Term::operand(std::size_t index) const {
  return node_->parts[index].term;
}

inline const Number& Term::number() const {
  return *std::get<const Number*>(node_->leaf);
}

inline const Scalar& Term::literal() const {
  return *std::get<const Scalar*>(node_->leaf);
}

inline const Atom& Term::atom() const {
  return *std::get<const Atom*>(node_->leaf);
}

inline bool Term::is_positive() const {
  return !node_->signs.negative && !node_->signs.zero;
}

inline bool Term::is_nonnegative() const {
  return !node_->signs.negative;
}

/// Owns terms, in an arena so that neither depth nor number slows its end. Applies no rule.
class Terms {
 public:
  Terms(std::stop_token stop, BudgetPtr budget);
  Terms(const Terms&) = delete;
  Terms& operator=(const Terms&) = delete;
  ~Terms();

  Term number(const Number& value);
  Term literal(const Scalar& value);
  Term truth(bool value) { return literal(Scalar::of(value)); }

  /// Differs from every other term.
  Term new_atom(Atom atom, DType dtype);

  /// A sum or product of parts that are in order.
  Term compound(Kind kind, std::span<const Part> parts);
  Term call(Op op, DType dtype, std::span<const Term> operands);
  Term call(Op op, Term operand) { return call(op, DType::float64, {&operand, 1}); }

  [[nodiscard]] Term one() const { return one_; }
  [[nodiscard]] Term pi() const { return pi_; }
  [[nodiscard]] Term e() const { return e_; }

  void poll() const;
  [[nodiscard]] const BudgetPtr& budget() const { return budget_; }

  /// Counts bytes that are held for as long as the terms are.
  void charge(std::size_t bytes);

 private:
  class Index;

  Term interned(TermNode node);
  Term added(TermNode node);

  std::stop_token stop_;
  BudgetPtr budget_;
  Charge charge_;
  std::size_t bytes_ = 0;
  std::size_t count_ = 0;
  std::pmr::monotonic_buffer_resource arena_;
  std::deque<Number> numbers_;
  std::deque<Scalar> literals_;
  std::deque<Atom> atoms_;
  std::unique_ptr<Index> index_;
  Term one_;
  Term pi_;
  Term e_;
};

/// A term for each of some terms, and a null one for the rest.
class TermMap {
 public:
  [[nodiscard]] Term find(Term key) const { return key->id < values_.size() ? values_[key->id] : Term(); }
  void set(Term key, Term value);

  /// Gives `root`, and each term under it that has none yet, the value `rewrite(term)`, operands first.
  /// A value becomes its own, so that it is not rewritten again.
  Term fill(Term root, const std::function<Term(Term)>& rewrite);

 private:
  std::vector<Term> values_;
};

/// The order in which the bases of a product are written: constants, symbols by name, sums, functions.
bool base_precedes(Term left, Term right);

/// The order in which the terms of a sum are written: by falling degree, then by their factors.
bool addend_precedes(Term left, Term right);

/// Works out the fields of a new node that order and measure it.
void measure(TermNode& node);
Signs signs_of(Term term);

}  // namespace ricci::core::canonical
