#include "expr/print.hpp"
#include "expr/print/page.hpp"
#include "expr/print/translation.hpp"

namespace ricci::core {
namespace printing {
namespace {

// About a line.
constexpr double most_inline = 100;

/// How tightly a phrase holds together. The grammar has one level for `%`, `@` and `*`; they are set apart
/// here so that a mixture of them is bracketed for the reader.
enum class Binding : std::uint8_t {
  block,
  comparison,
  bit_or,
  bit_and,
  shift,
  sum,
  remainder,
  matmul,
  product,
  unary,
  power,
  atom,
};

Binding infix_binding(std::string_view spelling) {
  if (spelling == "//" || spelling == "%") {
    return Binding::remainder;
  }
  if (spelling == "<<" || spelling == ">>") {
    return Binding::shift;
  }
  if (spelling == "&" || spelling == "|") {
    return spelling == "&" ? Binding::bit_and : Binding::bit_or;
  }
  return Binding::comparison;
}

class SourceWriter {
 public:
  SourceWriter(const Phrases& phrases, Id root)
      : phrases_(phrases), root_(root), page_(phrases, root, most_inline) {}

  std::string text() && {
    const bool is_block = !page_.definitions().empty();
    page_.put(is_block ? "{ " : "");
    for (const Id id : page_.definitions()) {
      page_.put("let " + *page_.name_of(id) + " = ");
      spell(id);
      page_.put("; ");
    }
    spell(root_);
    page_.put(is_block ? " }" : "");
    return std::move(page_).text();
  }

 private:
  /// Whether `-(a * b)` may be written `-a * b`.
  [[nodiscard]] bool takes_sign(Id id) const {
    return !phrases_[id].opens_with_bool &&
           (page_.shows(id, Kind::product) || page_.shows(id, Kind::quotient) ||
            page_.shows(id, Kind::matmul));
  }

  [[nodiscard]] Binding binding(Id id) const {
    const Phrase& phrase = phrases_[id];
    if (page_.name_of(id) != nullptr) {
      return Binding::atom;
    }
    switch (phrase.kind) {
      case Kind::negative:
        return takes_sign(phrase.parts[0]) ? binding(phrase.parts[0]) : Binding::unary;
      case Kind::sum:
        return Binding::sum;
      case Kind::product:
      case Kind::quotient:
        return Binding::product;
      case Kind::matmul:
        return Binding::matmul;
      case Kind::power:
        return Binding::power;
      case Kind::infix:
        return infix_binding(phrase.text);
      case Kind::update:
        return Binding::block;
      default:
        return Binding::atom;
    }
  }

  void write(Id id, Binding least = Binding::block) {
    if (const std::string* name = page_.name_of(id)) {
      page_.put(*name);
    } else if (binding(id) < least) {
      page_.put("(");
      spell(id);
      page_.put(")");
    } else {
      spell(id);
    }
  }

  void write_items(std::string_view opening, const Ids& items, std::size_t first, std::string_view closing) {
    page_.put(opening);
    for (std::size_t index = first; index < items.size(); ++index) {
      page_.put(index > first ? ", " : "");
      write(items[index]);
    }
    page_.put(closing);
  }

  /// What the left part of a binary phrase needs in order to go without brackets.
  [[nodiscard]] Binding left_need(const Phrase& phrase) const {
    const Phrase& left = phrases_[phrase.parts[0]];
    switch (phrase.kind) {
      case Kind::sum:
        return Binding::sum;
      case Kind::product:
      case Kind::quotient: {
        const bool is_scaled =
            phrases_[phrase.parts[1]].is_scalar() && (phrase.kind == Kind::quotient || !left.is_scalar());
        return is_scaled ? Binding::matmul : Binding::product;
      }
      case Kind::matmul: {
        const bool is_scaled = left.kind == Kind::product && phrases_[left.parts[0]].is_scalar();
        return is_scaled || left.kind == Kind::matmul ? Binding::matmul : Binding::unary;
      }
      default:
        return std::max(infix_binding(phrase.text), Binding::bit_or);
    }
  }

  /// A scalar commutes with `@`, so `2 * (A @ x)` needs no brackets where nothing follows it.
  [[nodiscard]] Binding right_need(const Phrase& phrase, bool is_last) const {
    if (phrase.kind == Kind::sum) {
      return Binding::remainder;
    }
    if (phrase.kind == Kind::infix && infix_binding(phrase.text) != Binding::remainder) {
      return static_cast<Binding>(static_cast<int>(infix_binding(phrase.text)) + 1);
    }
    const bool scales = phrase.kind == Kind::product && is_last && phrases_[phrase.parts[0]].is_scalar() &&
                        phrases_[phrase.parts[1]].kind == Kind::matmul &&
                        is_inexact(phrases_[phrase.parts[1]].type.dtype);
    return scales ? Binding::matmul : Binding::unary;
  }

  void spell_operators(Id id) {
    const std::vector<const Phrase*> links = page_.chain(id);
    write(links.front()->parts[0], left_need(*links.front()));
    for (const Phrase* link : links) {
      page_.put(" " + link->text + " ");
      write(link->parts[1], right_need(*link, link == links.back()));
    }
  }

  void spell_updates(Id id) {
    const std::vector<const Phrase*> links = page_.chain(id);
    const std::string name = page_.spare_name();
    page_.put("{ let " + name + " = ");
    write(links.front()->parts[0]);
    for (const Phrase* link : links) {
      write_items("; " + name + "[", link->parts, 2, "] = ");
      write(link->parts[1]);
    }
    page_.put("; " + name + " }");
  }

  /// A symbol hides a constant of its name, but not a function. `e` is so often a symbol, which this formula
  /// need not hold, that it is never relied on.
  [[nodiscard]] std::string constant_text(const std::string& name) const {
    if (name == "e") {
      return "exp(1)";
    }
    if (!phrases_.is_taken(name)) {
      return name;
    }
    return name == "pi" ? "acos(-1)" : "float(\"" + name + "\")";
  }

  void spell(Id id) {
    const Phrase& phrase = phrases_[id];
    const Ids& parts = phrase.parts;
    switch (phrase.kind) {
      case Kind::number:
      case Kind::word:
        return page_.put(phrase.text);
      case Kind::constant:
        return page_.put(constant_text(phrase.text));
      case Kind::name:
        return parts.empty() ? page_.put(phrase.text) : write(parts[0]);
      case Kind::negative:
        page_.put("-");
        return write(parts[0], takes_sign(parts[0]) ? Binding::matmul : Binding::power);
      case Kind::sum:
      case Kind::product:
      case Kind::quotient:
      case Kind::matmul:
      case Kind::infix:
        return spell_operators(id);
      case Kind::power:
        write(parts[0], Binding::atom);
        page_.put("^");
        return write(parts[1], Binding::unary);
      case Kind::call:
        return write_items(phrase.text + "(", parts, 0, ")");
      case Kind::keyword:
        page_.put(phrase.text + "=");
        return write(parts[0]);
      case Kind::attribute:
        write(parts[0], Binding::atom);
        return page_.put("." + phrase.text);
      case Kind::subscript:
        write(parts[0], Binding::atom);
        return write_items("[", parts, 1, "]");
      case Kind::slice:
        for (std::size_t index = 0; index < parts.size(); ++index) {
          page_.put(index > 0 ? ":" : "");
          write(parts[index]);
        }
        return;
      case Kind::tuple:
        return write_items("(", parts, 0, parts.size() == 1 ? ",)" : ")");
      case Kind::list:
        return write_items("[", parts, 0, "]");
      case Kind::update:
        return spell_updates(id);
    }
  }

  const Phrases& phrases_;
  Id root_;
  Page page_;
};

}  // namespace
}  // namespace printing

std::string formula_text(const Workshop& workshop, const NodePtr& formula) {
  printing::Phrases phrases(workshop);
  return printing::SourceWriter(phrases, printing::translate(phrases, formula)).text();
}

}  // namespace ricci::core
