#include "algebra/error.hpp"
#include "expr/print.hpp"
#include "expr/print/latex_signs.hpp"
#include "expr/print/page.hpp"
#include "expr/print/translation.hpp"

namespace ricci::core {
namespace printing {
namespace {

// About a page.
constexpr double most_inline = 2000;

class LatexWriter {
 public:
  LatexWriter(const Phrases& phrases, Id root)
      : phrases_(phrases), root_(root), page_(phrases, root, most_inline) {}

  std::string text() && {
    spell(root_);
    for (const Id id : page_.definitions()) {
      page_.put(id == page_.definitions().front() ? R"( \quad \text{where} \quad )" : R"(, \quad )");
      page_.put(latex_name(*page_.name_of(id)) + " = ");
      spell(id);
    }
    return std::move(page_).text();
  }

 private:
  /// Null for a phrase that is written in the usual way of its kind.
  [[nodiscard]] const Form* form_of(const Phrase& phrase) const {
    static constexpr Form exponential{"exp", "e^{#1}"};
    if (phrase.is(Kind::call, "exp") && phrase.is_scalar() && !phrases_.is_taken("e")) {
      return &exponential;
    }
    const bool has_form =
        phrase.kind == Kind::call || phrase.kind == Kind::infix || phrase.kind == Kind::attribute;
    return has_form ? latex_form(phrase.text) : nullptr;
  }

  [[nodiscard]] bool is_entrywise(const Phrase& phrase) const {
    return !phrases_[phrase.parts[0]].is_scalar() && !phrases_[phrase.parts[1]].is_scalar();
  }

  [[nodiscard]] static bool is_indexed_sum(const Phrase& phrase) {
    return phrase.is(Kind::call, "einsum") ||
           ((phrase.is(Kind::call, "sum") || phrase.is(Kind::call, "prod")) && phrase.parts.size() == 1);
  }

  [[nodiscard]] Grip grip(Id id) const {
    const Phrase& phrase = phrases_[id];
    if (page_.name_of(id) != nullptr) {
      return Grip::atom;
    }
    if (const Form* form = form_of(phrase)) {
      return form->grip;
    }
    switch (phrase.kind) {
      case Kind::number:
        return phrase.text.find_first_of("ej") == std::string::npos || phrase.text == "1j" ? Grip::atom
                                                                                           : Grip::product;
      case Kind::negative:
      case Kind::sum:
        return Grip::sum;
      case Kind::product:
        return is_entrywise(phrase) ? Grip::entrywise : Grip::product;
      case Kind::quotient:
        return is_entrywise(phrase) ? Grip::entrywise : Grip::raised;
      case Kind::matmul:
        return Grip::product;
      case Kind::power:
        return Grip::raised;
      case Kind::call:
        if (is_indexed_sum(phrase) || phrase.text == "where") {
          return phrase.is_scalar() || phrase.text == "where" ? Grip::open : Grip::raised;
        }
        return Grip::atom;
      default:
        return Grip::atom;
    }
  }

  void write(Id id, Grip least = Grip::relation) {
    if (const std::string* name = page_.name_of(id)) {
      page_.put(latex_name(*name));
    } else if (grip(id) < least) {
      page_.put("\\left(");
      spell(id);
      page_.put("\\right)");
    } else {
      spell(id);
    }
  }

  void write_items(std::string_view opening, std::span<const Id> items, std::string_view separator,
                   std::string_view closing) {
    page_.put(opening);
    for (std::size_t index = 0; index < items.size(); ++index) {
      page_.put(index > 0 ? separator : "");
      write(items[index]);
    }
    page_.put(closing);
  }

  void write_pattern(std::string_view pattern, const Ids& parts) {
    for (std::size_t mark = 0; (mark = pattern.find_first_of(needs)) != std::string_view::npos;) {
      page_.put(pattern.substr(0, mark));
      write(parts[pattern[mark + 1] - '1'], static_cast<Grip>(needs.find(pattern[mark])));
      pattern.remove_prefix(mark + 2);
    }
    page_.put(pattern);
  }

  /// Writes a tensor so that a subscript can follow.
  void write_indexed(Id id) {
    const std::string* name = page_.name_of(id);
    const Phrase& phrase = phrases_[id];
    if (name == nullptr && phrase.kind != Kind::name && phrase.kind != Kind::list) {
      return write_items("\\left(", {&id, 1}, "", "\\right)");
    }
    const bool has_index = name != nullptr || latex_name(phrase.text).find("_{") != std::string::npos;
    write_items(has_index ? "{" : "", {&id, 1}, "", has_index ? "}" : "");
  }

  /// Whether the text starts with what would run into a factor before it.
  [[nodiscard]] bool starts_with_digit(Id id) const {
    while (page_.shows(id, Kind::power) || page_.shows(id, Kind::product) || page_.shows(id, Kind::matmul)) {
      id = phrases_[id].parts[0];
    }
    return page_.shows(id, Kind::number) || page_.shows(id, Kind::quotient) ||
           phrases_[id].is(Kind::call, "exp2");
  }

  void spell_sum(Id id) {
    const std::vector<const Phrase*> links = page_.chain(id);
    write(links.front()->parts[0], Grip::sum);
    for (const Phrase* link : links) {
      page_.put(" " + link->text + " ");
      write(link->parts[1], Grip::open);
    }
  }

  void spell_product(Id id) {
    const std::vector<const Phrase*> links = page_.chain(id);
    // An inner product that scales a tensor would read as part of a chain of matrices.
    const auto needed = [&](const Phrase& link, Id factor) {
      const bool is_inner = page_.shows(factor, Kind::matmul) && phrases_[factor].is_scalar();
      return is_entrywise(link) || (is_inner && !phrases_[id].is_scalar()) ? Grip::raised : Grip::product;
    };
    write(links.front()->parts[0], needed(*links.front(), links.front()->parts[0]));
    for (const Phrase* link : links) {
      const Id factor = link->parts[1];
      const Grip least = needed(*link, factor);
      const bool is_apart = grip(factor) >= least && starts_with_digit(factor);
      page_.put(is_entrywise(*link) ? " \\odot " : is_apart ? " \\cdot " : " ");
      write(factor, least);
    }
  }

  /// A vector on the left is a row. It may itself be a product, which then ends in a vector.
  void spell_matmul(Id id) {
    const std::vector<const Phrase*> all = page_.chain(id);
    auto first = all.end() - 1;
    while (first != all.begin() && phrases_[(*(first - 1))->parts[1]].rank() > 1) {
      --first;
    }
    const Id left = (*first)->parts[0];
    write_pattern(phrases_[left].rank() == 1 ? "@1^{\\top}" : "*1", {left});
    for (; first != all.end(); ++first) {
      write_pattern(" *1", {(*first)->parts[1]});
    }
  }

  void spell_power(const Phrase& phrase) {
    const Phrase& base = phrases_[phrase.parts[0]];
    const Phrase& exponent = phrases_[phrase.parts[1]];
    if (!page_.shows(phrase.parts[0], Kind::call) || form_of(base) != nullptr ||
        grip(phrase.parts[0]) != Grip::atom) {
      write_pattern(base.rank() > 1 ? "@1^{\\circ #2}" : "@1^{#2}", phrase.parts);
    } else if (takes_power(base.text) && exponent.kind == Kind::number) {
      write_pattern(latex_function(base.text) + "^{#2}\\left(#1\\right)", {base.parts[0], phrase.parts[1]});
    } else {
      write_pattern("#1^{#2}", phrase.parts);
    }
  }

  /// `sign` over the letters that `result` lacks, of the factors with their letters.
  void spell_indexed(std::string_view sign, std::span<const Id> factors, std::string_view terms,
                     std::string_view result) {
    std::string summed;
    for (const char letter : terms) {
      if (letter != ',' && result.find(letter) == std::string::npos &&
          summed.find(letter) == std::string::npos) {
        summed += letter;
      }
    }
    page_.put(result.empty() ? "" : "\\left[");
    page_.put(summed.empty() ? "" : fmt::format("{}_{{{}}} ", sign, summed));
    for (const Id factor : factors) {
      const std::size_t end = terms.find(',');
      write_indexed(factor);
      page_.put(fmt::format("_{{{}}}{}", terms.substr(0, end), end == std::string::npos ? "" : " "));
      terms.remove_prefix(end + 1);
    }
    page_.put(result.empty() ? "" : fmt::format("\\right]_{{{}}}", result));
  }

  void spell_cases(const Phrase& first) {
    page_.put("\\begin{cases} ");
    const Phrase* choice = &first;
    while (true) {
      write_pattern(R"(#2 & \text{if } #1 \\ )", choice->parts);
      if (!page_.shows(choice->parts[2], Kind::call) || phrases_[choice->parts[2]].text != "where") {
        return write_pattern(R"(#3 & \text{otherwise} \end{cases})", choice->parts);
      }
      choice = &phrases_[choice->parts[2]];
    }
  }

  void spell_call(const Phrase& phrase, std::span<const Id> parts) {
    if (phrase.text == "einsum") {
      const std::string_view quoted = phrases_[parts[0]].text;
      const std::size_t arrow = quoted.find("->");
      spell_indexed("\\sum", parts.subspan(1), quoted.substr(1, arrow - 1),
                    quoted.substr(arrow + 2, quoted.size() - arrow - 3));
    } else if (is_indexed_sum(phrase)) {
      constexpr std::string_view letters = "ijklmnpqrstuvwabcdefghoxyzIJKLMN";
      spell_indexed("\\" + phrase.text, parts, letters.substr(0, phrases_[parts[0]].rank()), "");
    } else if (phrase.text == "where") {
      spell_cases(phrase);
    } else if (phrase.text == "zeros" || phrase.text == "ones") {
      const Ids& extents = page_.shows(parts[0], Kind::tuple) ? phrases_[parts[0]].parts : phrase.parts;
      write_items(phrase.text == "ones" ? "\\mathbf{1}_{" : "\\mathbf{0}_{", {extents.data(), extents.size()},
                  " \\times ", "}");
    } else {
      write_items(latex_function(phrase.text) + "\\left(", parts, ", ", "\\right)");
    }
  }

  /// A vector is a column.
  void spell_list(const Phrase& phrase, std::span<const Id> items) {
    page_.put("\\begin{bmatrix} ");
    for (std::size_t index = 0; index < items.size(); ++index) {
      page_.put(index > 0 ? " \\\\ " : "");
      const Ids& row = phrases_[items[index]].parts;
      if (phrase.rank() != 2) {
        write(items[index]);
      } else if (page_.shows(items[index], Kind::list)) {
        write_items("", {row.data(), row.size()}, " & ", "");
      } else {
        write_pattern("@1^{\\top}", {items[index]});
      }
    }
    page_.put(" \\end{bmatrix}");
  }

  void spell_updates(Id id) {
    const std::vector<const Phrase*> links = page_.chain(id);
    write(links.front()->parts[0], Grip::atom);
    for (const Phrase* link : links) {
      write_items("\\left[", std::span(link->parts.data(), link->parts.size()).subspan(2), ", ",
                  " \\leftarrow ");
      write_pattern("#2\\right]", link->parts);
    }
  }

  void spell(Id id) {
    const Phrase& phrase = phrases_[id];
    const std::span<const Id> parts(phrase.parts.data(), phrase.parts.size());
    if (const Form* form = form_of(phrase)) {
      return write_pattern(form->pattern, phrase.parts);
    }
    switch (phrase.kind) {
      case Kind::number:
        return page_.put(latex_number(phrase.text));
      case Kind::constant:
        if (phrase.text == "e") {
          return page_.put(phrases_.is_taken("e") ? "\\mathrm{e}" : "e");
        }
        return page_.put(phrase.text == "pi" ? "\\pi" : phrase.text == "inf" ? "\\infty" : "\\mathrm{NaN}");
      case Kind::name:
        return page_.put(latex_name(phrase.text));
      case Kind::word:
        return page_.put(phrase.text.empty() ? "" : "\\text{" + phrase.text + "}");
      case Kind::negative:
        page_.put("-");
        return write(parts[0], Grip::open);
      case Kind::sum:
        return spell_sum(id);
      case Kind::product:
        return spell_product(id);
      case Kind::quotient:
        return write_pattern(is_entrywise(phrase) ? "@1 \\oslash @2" : "\\frac{#1}{#2}", phrase.parts);
      case Kind::power:
        return spell_power(phrase);
      case Kind::matmul:
        return spell_matmul(id);
      case Kind::infix:
      case Kind::call:
        return spell_call(phrase, parts);
      case Kind::keyword:
        return write_items("\\mathrm{" + latex_escaped(phrase.text) + "} = ", parts, "", "");
      case Kind::attribute:
        write_indexed(parts[0]);
        return page_.put("_{\\mathrm{" + phrase.text + "}}");
      case Kind::subscript:
        write_indexed(parts[0]);
        return write_items("_{", parts.subspan(1), ", ", "}");
      case Kind::slice:
        return write_items("", parts, "{:}", "");
      case Kind::tuple:
        return write_items("\\left(", parts, ", ", "\\right)");
      case Kind::list:
        return spell_list(phrase, parts);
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

std::string latex_text(const Workshop& workshop, const NodePtr& formula) {
  printing::Phrases phrases(workshop);
  return printing::LatexWriter(phrases, printing::translate(phrases, formula)).text();
}

}  // namespace ricci::core
