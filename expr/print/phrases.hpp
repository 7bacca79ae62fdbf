#pragma once

#include <boost/unordered/unordered_flat_set.hpp>
#include <deque>
#include <limits>
#include <map>
#include <set>

#include "expr/formula.hpp"

// A formula is printed in two steps. Its graph is translated to phrases, which are the syntax of the
// language. Then those are written, as source or as LaTeX.
namespace ricci::core::printing {

/// A phrase's parts have lower ids than it, and equal phrases have one id.
using Id = std::uint32_t;
using Ids = boost::container::small_vector<Id, 3>;

enum class Kind : std::uint8_t {
  number,    ///< Without a sign.
  constant,  ///< pi, e, inf or nan.
  name,      ///< Of a symbol, or of an extent, whose part if any measures it on a symbol.
  word,      ///< Other fixed text, such as `None` or a string.
  negative,  ///< Never the left part of a product, quotient or matmul, nor the right part of a sum.
  sum,       ///< The text is + or -.
  product,   ///< Element by element, as are the next two.
  quotient,
  power,
  matmul,
  infix,      ///< Any other operator, whose spelling is the text.
  call,       ///< The text is the function's name.
  keyword,    ///< `text=part`.
  attribute,  ///< `part.text`.
  subscript,  ///< A tensor and then its indices.
  slice,      ///< A start, a stop and perhaps a step; an empty word for one that is left out.
  tuple,
  list,    ///< A tensor literal.
  update,  ///< A tensor, the value that is assigned to a part of it, and then the part's indices.
};

struct Phrase {
  Kind kind = Kind::word;
  std::string text;
  Ids parts;

  /// Of what the text gives. It may be less than that of the node that it stands for, where broadcasting and
  /// promotion will make up the rest: `2` stands for a float64 matrix of twos.
  TensorType type;

  /// No element of an integer phrase is larger than this.
  double bound = std::numeric_limits<double>::infinity();

  bool holds_names = false;

  /// Whether it is a product whose first factor is a bool, which a minus sign must not reach.
  bool opens_with_bool = false;

  [[nodiscard]] std::size_t rank() const { return type.shape.size(); }
  [[nodiscard]] bool is_scalar() const { return type.shape.empty(); }

  /// Whether it is a plain number, which is exact at any size if it is an integer.
  [[nodiscard]] bool is_plain() const { return is_scalar() && !holds_names; }

  [[nodiscard]] bool fits_int64() const { return bound < 0x1p63; }
  [[nodiscard]] bool is(Kind wanted, std::string_view spelling) const {
    return kind == wanted && text == spelling;
  }
};

/// Whether plain numbers have this dtype. Those meet any other dtype without changing it.
constexpr bool is_plain_dtype(DType dtype) {
  return dtype == DType::bool_ || dtype == DType::int64 || dtype == DType::float64 ||
         dtype == DType::complex128;
}

/// The phrases of one formula. References to them stay valid.
class Phrases {
 public:
  explicit Phrases(const Workshop& workshop);
  Phrases(const Phrases&) = delete;
  Phrases& operator=(const Phrases&) = delete;
  ~Phrases() = default;

  const Phrase& operator[](Id id) const { return phrases_[id]; }
  [[nodiscard]] const Workshop& workshop() const { return workshop_; }

  /// Whether a symbol or an extent has that name.
  [[nodiscard]] bool is_taken(const std::string& name) const { return taken_.contains(name); }

  /// Works out the phrase's flags.
  Id add(Phrase phrase);

  /// Extents that are asked for later are measured on the symbols so far, so that the text stands alone.
  Id symbol(const std::string& name, const TensorType& type);

  Id word(std::string text);
  Id integer(std::int64_t value);

  /// Decimal digits after any minus sign.
  Id integer(std::string_view digits);

  Id extent(const Extent& length);
  Id extent(std::int64_t code) { return extent(Extent(code)); }

  /// As `zeros` takes it.
  Id shape(const Shape& extents);

  Id negative(Id operand);
  Id plus(Id left, Id right) { return signed_sum(left, right, false); }
  Id minus(Id left, Id right) { return signed_sum(left, right, true); }
  Id times(Id left, Id right);
  Id over(Id left, Id right);

  /// Of at least one.
  Id product(std::span<const Id> operands);

  Id matmul(Id left, Id right);

  /// The last two axes swapped.
  Id transposed(Id matrices);

  Id call(std::string_view function, Ids arguments, TensorType type);
  Id keyword(std::string name, Id value);
  Id attribute(Id whole, std::string name, TensorType type);
  Id subscript(Id tensor, const Ids& indices, Shape shape);
  Id tuple(Ids items);

  /// The shape that they broadcast to, and the dtype that arithmetic on them has.
  [[nodiscard]] TensorType common_type(std::span<const Id> operands) const;

 private:
  /// It keeps its phrase's hash, so that the table grows without reading any phrase.
  struct Entry {
    Id id;
    std::uint32_t hash;
  };

  struct ByStructure {
    const std::deque<Phrase>* phrases;
    std::size_t operator()(const Entry& entry) const { return entry.hash; }
    bool operator()(const Entry& left, const Entry& right) const;
  };

  struct Measure {
    Id symbol;
    std::size_t axis;
  };

  Id named_extent(const std::string& name);
  Id signed_sum(Id left, Id right, bool subtracts);

  /// A product, quotient or matmul, with the left part's sign outside it.
  Id factors(Kind kind, Id left, Id right, TensorType type, double bound);

  const Workshop& workshop_;
  Charge charge_;
  std::deque<Phrase> phrases_;
  boost::unordered_flat_set<Entry, ByStructure, ByStructure> ids_;
  std::set<std::string> taken_;
  std::map<std::string, Measure> measures_;
};

}  // namespace ricci::core::printing
