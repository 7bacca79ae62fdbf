#include "expr/print/page.hpp"

#include "algebra/error.hpp"

namespace ricci::core::printing {
namespace {

// Far below the parser's limit on nesting, though a level may take two brackets.
constexpr std::uint32_t max_depth = 100;

// About those of `t12` and of `let t12 = ; `.
constexpr double name_length = 3;
constexpr double definition_length = 12;

// A fraction or a multiple of pi stays exact only beside a symbol, so it is named only if it is this long.
constexpr double long_constant = 80;

// Names have to shorten the text to this share, since they make it harder to read.
constexpr double worthwhile_share = 0.75;

bool chains(Kind kind) {
  return kind == Kind::sum || kind == Kind::product || kind == Kind::matmul || kind == Kind::update;
}

/// Whether the phrase means anything on its own, and is more than a name.
bool can_be_named(const Phrase& phrase) {
  return phrase.kind != Kind::name && phrase.kind != Kind::word && phrase.kind != Kind::keyword &&
         phrase.kind != Kind::slice && phrase.kind != Kind::tuple;
}

/// How often each phrase up to the root is a part of one that is written.
std::vector<std::uint32_t> count_uses(const Phrases& phrases, Id root) {
  std::vector<std::uint32_t> uses(root + 1);
  uses[root] = 1;
  for (Id id = root + 1; id-- > 0;) {
    throw_if_stopped(phrases.workshop().stop);
    for (const Id part : phrases[id].parts) {
      uses[part] += uses[id] != 0 ? 1 : 0;
    }
  }
  return uses;
}

}  // namespace

Page::Page(const Phrases& phrases, Id root, double most_inline)
    : phrases_(phrases), charge_(phrases.workshop().budget, 0) {
  const std::vector<std::uint32_t> uses = count_uses(phrases, root);
  const double inline_length = choose_names(uses, false);
  if (inline_length > most_inline && choose_names(uses, true) > worthwhile_share * inline_length) {
    choose_names(uses, false);
  }
  std::size_t number = 0;
  for (const Id id : definitions_) {
    std::string name;
    do {
      name = fmt::format("t{}", ++number);
    } while (phrases.is_taken(name));
    names_.emplace_hint(names_.end(), id, std::move(name));
  }
}

double Page::choose_names(const std::vector<std::uint32_t>& uses, bool shares) {
  definitions_.clear();
  std::vector<double> lengths(uses.size());
  std::vector<std::uint32_t> depths(uses.size());
  double defined = 0;
  for (Id id = 0; id < uses.size(); ++id) {
    throw_if_stopped(phrases_.workshop().stop);
    if (uses[id] == 0) {
      continue;
    }
    const Phrase& phrase = phrases_[id];
    double length =
        static_cast<double>(phrase.text.size() + std::max<std::size_t>(phrase.parts.size(), 1) - 1);
    for (std::size_t index = 0; index < phrase.parts.size(); ++index) {
      const Id part = phrase.parts[index];
      const bool continues = index == 0 && chains(phrase.kind) && phrases_[part].kind == phrase.kind;
      length += lengths[part] + 1;
      depths[id] = std::max(depths[id], depths[part] + (continues ? 0 : 1));
    }
    const bool saves = (uses[id] - 1) * length > uses[id] * name_length + definition_length &&
                       (phrase.holds_names || length > long_constant);
    if (can_be_named(phrase) && id + 1 < uses.size() && (depths[id] >= max_depth || (shares && saves))) {
      definitions_.push_back(id);
      defined += length + definition_length;
      length = name_length;
      depths[id] = 0;
    }
    lengths[id] = length;
  }
  return defined + lengths.back();
}

const std::string* Page::name_of(Id id) const {
  const auto found = names_.find(id);
  return found == names_.end() ? nullptr : &found->second;
}

std::vector<const Phrase*> Page::chain(Id id) const {
  std::vector<const Phrase*> links{&phrases_[id]};
  while (chains(links.back()->kind) && shows(links.back()->parts[0], links.back()->kind)) {
    links.push_back(&phrases_[links.back()->parts[0]]);
  }
  std::ranges::reverse(links);
  return links;
}

std::string Page::spare_name() const {
  std::string name = "t";
  while (phrases_.is_taken(name)) {
    name += '_';
  }
  return name;
}

void Page::put(std::string_view text) {
  throw_if_stopped(phrases_.workshop().stop);
  if (const std::size_t size = text_.size() + text.size(); size > charge_.bytes()) {
    charge_.resize(2 * size);
    text_.reserve(charge_.bytes());
  }
  text_ += text;
}

}  // namespace ricci::core::printing
