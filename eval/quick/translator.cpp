// The Translator's bookkeeping: what it accepts, and its names, temporaries and jumps.
#include "eval/quick/translator.hpp"

#include <algorithm>
#include <utility>

#include "expr/notation.hpp"

namespace ricci::core::quick {
namespace {

// These bound the native stack of a translation, the time between two pauses, and the size of a Record.
constexpr std::uint32_t max_height = 64;
constexpr std::size_t max_nodes = 4096;
constexpr std::size_t max_slots = 512;

bool is_translatable(const SyntaxNode& node, std::size_t& nodes) {
  switch (node.kind) {
    case SyntaxKind::function:
    case SyntaxKind::define:
    case SyntaxKind::sym:
    case SyntaxKind::import:
    case SyntaxKind::del:
      return false;
    default:
      return ++nodes <= max_nodes && (node.kind != SyntaxKind::call || !reduction_called(node)) &&
             std::ranges::all_of(node.children,
                                 [&](SyntaxNode* child) { return is_translatable(*child, nodes); });
  }
}

}  // namespace

std::unique_ptr<Routine> translate(ProgramPtr program, const SyntaxNode& node, bool in_prelude) {
  const SyntaxNode& text = node.kind == SyntaxKind::function ? *node.children.back() : node;
  if (std::size_t nodes = 0;
      text.height > max_height || node.children.size() > max_slots || !is_translatable(text, nodes)) {
    return nullptr;
  }
  auto routine = std::make_unique<Routine>(Routine{std::move(program), &node, in_prelude});
  return Translator(*routine).run() ? std::move(routine) : nullptr;
}

bool Translator::run() {
  const SyntaxNode& node = *routine_.node;
  if (routine_.is_function()) {
    routine_.parameters = node.children.size() - 1;
    for (std::size_t index = 0; index < routine_.parameters; ++index) {
      visible_.push_back(add_place({Place::Kind::declared, node.child(index).name}));
    }
    for (const Name name : node.variables) {
      visible_.push_back(add_place({Place::Kind::own, name}));
    }
    emit(*node.children.back(), result);
  } else {
    if (node.kind == SyntaxKind::for_) {
      emit_for(node, true);
    } else {
      emit_while(node);
    }
    emit_none(result);
  }
  routine_.cost = std::ssize(routine_.commands);
  constexpr std::size_t longest_jump = 0x7FFF;
  return !refused_ && routine_.temporaries + routine_.places.size() <= max_slots &&
         routine_.commands.size() <= longest_jump;
}

Slot Translator::add_place(Place place) {
  routine_.places.push_back(std::move(place));
  return static_cast<Slot>(-std::ssize(routine_.places));
}

Slot Translator::constant(Value value) {
  // Floats are left out, since 0.0 equals -0.0.
  const auto found = std::ranges::find_if(routine_.places, [&](const Place& place) {
    return place.kind == Place::Kind::constant && !value.is<double>() &&
           place.constant.variant() == value.variant();
  });
  return found != routine_.places.end() ? static_cast<Slot>(routine_.places.begin() - found - 1)
                                        : add_place({.constant = std::move(value)});
}

Slot Translator::slot_of(Name name, const SyntaxNode* use) {
  const auto inner = std::find_if(visible_.rbegin(), visible_.rend(),
                                  [&](Slot slot) { return routine_.place(slot).name == name; });
  auto found = inner != visible_.rend() ? routine_.places.begin() + (-1 - *inner)
                                        : std::ranges::find_if(routine_.places, [&](const Place& place) {
                                            return place.kind == Place::Kind::outer && place.name == name;
                                          });
  if (found == routine_.places.end()) {
    return add_place({Place::Kind::outer, name, use});
  }
  found->use = found->use != nullptr ? found->use : use;
  return static_cast<Slot>(routine_.places.begin() - found - 1);
}

Slot Translator::slot_to_change(const SyntaxNode& name) {
  const Slot slot = slot_of(name.name, &name);
  Place& place = routine_.places[-1 - slot];
  place.changed = true;
  refused_ = refused_ || (place.kind == Place::Kind::outer && routine_.is_function());
  return slot;
}

Slot Translator::slot_to_declare(Name name, std::size_t block_start) {
  for (const Slot slot : std::span(visible_).subspan(block_start)) {
    if (routine_.place(slot).name == name) {
      return slot;
    }
  }
  const auto scope = static_cast<std::uint16_t>(routine_.parents.size());
  routine_.parents.push_back(scope_);
  return add_place({.kind = Place::Kind::declared, .name = name, .scope = scope});
}

void Translator::make_visible(Slot slot) {
  if (std::ranges::find(visible_, slot) == visible_.end()) {
    visible_.push_back(slot);
    scope_ = routine_.place(slot).scope;
  }
}

void Translator::clear_from(std::size_t visible) {
  for (const Slot slot : std::span(visible_).subspan(visible)) {
    add({.action = Action::clear, .a = slot, .count = 1});
  }
}

std::size_t Translator::add(Command command) {
  command.scope = scope_;
  // A result may go to a temporary that is never reserved.
  routine_.temporaries = std::max<std::ptrdiff_t>(static_cast<std::ptrdiff_t>(routine_.temporaries),
                                                  std::max(command.to, command.b) + 1);
  routine_.commands.push_back(command);
  return routine_.commands.size() - 1;
}

void Translator::land(std::size_t jump) {
  routine_.commands[jump].jump = static_cast<std::int16_t>(routine_.commands.size() - jump);
}

Slot Translator::reserve(std::size_t count) {
  const Slot first = std::exchange(top_, static_cast<Slot>(top_ + count));
  routine_.temporaries = std::max<std::size_t>(routine_.temporaries, top_);
  return first;
}

}  // namespace ricci::core::quick
