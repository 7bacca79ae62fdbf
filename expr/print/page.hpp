#pragma once

#include "expr/print/phrases.hpp"

namespace ricci::core::printing {

/// The text that a formula is written on. It picks the phrases that are defined once under a name: those that
/// would swell the text, and enough others that a writer may recurse, and the parser accepts the result.
class Page {
 public:
  /// Shared parts are named only if the text would be longer than `most_inline` without.
  Page(const Phrases& phrases, Id root, double most_inline);

  /// Each comes after those that it uses.
  [[nodiscard]] const std::vector<Id>& definitions() const { return definitions_; }

  /// Null unless the phrase is among the definitions.
  [[nodiscard]] const std::string* name_of(Id id) const;

  /// Whether it is spelled out, and of that kind.
  [[nodiscard]] bool shows(Id id, Kind kind) const {
    return phrases_[id].kind == kind && name_of(id) == nullptr;
  }

  /// The phrase, and before it those of its kind that lead to it as first parts: for `a + b - c`, the sum
  /// `a + b` and then the whole. These may be many, so a writer has to take them in a loop.
  [[nodiscard]] std::vector<const Phrase*> chain(Id id) const;

  /// A name that nothing else on the page has.
  [[nodiscard]] std::string spare_name() const;

  void put(std::string_view text);
  [[nodiscard]] std::string text() && { return std::move(text_); }

 private:
  /// Picks the definitions, and gives the length of the text, roughly.
  double choose_names(const std::vector<std::uint32_t>& uses, bool shares);

  const Phrases& phrases_;
  std::vector<Id> definitions_;
  std::map<Id, std::string> names_;
  Charge charge_;
  std::string text_;
};

}  // namespace ricci::core::printing
