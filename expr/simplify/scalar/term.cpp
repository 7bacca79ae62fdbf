#include "expr/simplify/scalar/term.hpp"

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include "algebra/error.hpp"

namespace ricci::core::canonical {
namespace {

/// What the index and the tables of each pass hold for a term.
constexpr std::size_t bookkeeping_bytes = 64;
constexpr std::size_t charge_step = 1 << 14;

std::size_t hash_of(const TermNode& node) {
  const Term term(node);
  if (term.is(Kind::number)) {
    return term.number().hash();
  }
  if (term.is(Kind::literal)) {
    return boost::hash_range(term.literal().data(), term.literal().data() + info(node.dtype).size);
  }
  auto seed = static_cast<std::size_t>(node.kind);
  boost::hash_combine(seed, node.op);
  for (const Part& part : node.parts) {
    boost::hash_combine(seed, part.term->id);
    boost::hash_combine(seed, part.weight ? part.weight->id : 0);
  }
  return seed;
}

struct Indexed {
  std::size_t hash;
  Term term;

  bool operator==(const Indexed& other) const {
    const Term twin = other.term;
    if (hash != other.hash || term->kind != twin->kind || term->dtype != twin->dtype) {
      return false;
    }
    if (term.is(Kind::number)) {
      return term.number() == twin.number();
    }
    if (term.is(Kind::literal)) {
      return term.literal() == twin.literal();
    }
    return term->op == twin->op && std::ranges::equal(term.parts(), twin.parts());
  }

  friend std::size_t hash_value(const Indexed& entry) { return entry.hash; }
};

}  // namespace

class Terms::Index : public boost::unordered_flat_set<Indexed> {};

Terms::Terms(std::stop_token stop, BudgetPtr budget)
    : stop_(std::move(stop)),
      budget_(std::move(budget)),
      charge_(budget_, 0),
      index_(std::make_unique<Index>()) {
  one_ = number(1);
  pi_ = added({.kind = Kind::constant});
  e_ = added({.kind = Kind::constant});
}

Terms::~Terms() = default;

Term Terms::number(const Number& value) {
  return one_ && value == 1 ? one_ : interned({.kind = Kind::number, .leaf = &value});
}

Term Terms::literal(const Scalar& value) {
  if (value.dtype() == DType::float64) {
    return number(Number::real(value.as<double>()));
  }
  return interned({.kind = Kind::literal, .dtype = value.dtype(), .leaf = &value});
}

Term Terms::new_atom(Atom atom, DType dtype) {
  charge(sizeof(Atom));
  return added({.kind = Kind::atom, .dtype = dtype, .leaf = &atoms_.emplace_back(std::move(atom))});
}

Term Terms::compound(Kind kind, std::span<const Part> parts) {
  return interned({.kind = kind, .parts = parts});
}

Term Terms::call(Op op, DType dtype, std::span<const Term> operands) {
  std::array<Part, max_arity> parts;
  std::ranges::transform(operands, parts.begin(), [](Term operand) { return Part{operand, {}}; });
  return interned({.kind = Kind::call, .op = op, .dtype = dtype, .parts = {parts.data(), operands.size()}});
}

void Terms::poll() const {
  throw_if_stopped(stop_);
}

void Terms::charge(std::size_t bytes) {
  bytes_ += bytes;
  if (bytes_ > charge_.bytes()) {
    charge_.resize(bytes_ + charge_step);
  }
}

Term Terms::interned(TermNode node) {
  poll();
  const Term wanted(node);
  const std::size_t hash = hash_of(node);
  if (const auto found = index_->find({hash, wanted}); found != index_->end()) {
    return found->term;
  }
  if (wanted.is(Kind::number)) {
    charge(wanted.number().bytes());
    node.leaf = &numbers_.emplace_back(wanted.number());
  } else if (wanted.is(Kind::literal)) {
    node.leaf = &literals_.emplace_back(wanted.literal());
  }
  const Term term = added(node);
  index_->insert({hash, term});
  return term;
}

Term Terms::added(TermNode node) {
  charge(sizeof(TermNode) + node.parts.size_bytes() + bookkeeping_bytes);
  std::pmr::polymorphic_allocator<> allocator(&arena_);
  Part* parts = allocator.allocate_object<Part>(node.parts.size());
  std::uninitialized_copy(node.parts.begin(), node.parts.end(), parts);
  node.parts = {parts, node.parts.size()};
  node.terms = this;
  node.id = count_++;
  TermNode& kept = *allocator.new_object<TermNode>(node);
  measure(kept);
  kept.signs = signs_of(Term(kept));
  return Term(kept);
}

void TermMap::set(Term key, Term value) {
  values_.resize(std::max(values_.size(), key->id + 1));
  values_[key->id] = value;
}

Term TermMap::fill(Term root, const std::function<Term(Term)>& rewrite) {
  std::vector<Term> stack{root};
  while (!stack.empty()) {
    root.terms().poll();
    const Term term = stack.back();
    if (find(term)) {
      stack.pop_back();
      continue;
    }
    const std::size_t depth = stack.size();
    for (const Part& part : term.parts()) {
      for (const Term operand : {part.term, part.weight}) {
        if (operand && !find(operand)) {
          stack.push_back(operand);
        }
      }
    }
    if (stack.size() == depth) {
      const Term value = rewrite(term);
      set(term, value);
      if (!find(value)) {
        set(value, value);
      }
    }
  }
  return find(root);
}

}  // namespace ricci::core::canonical
