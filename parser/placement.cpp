#include "parser/placement.hpp"

#include <vector>

#include "parser/reader.hpp"

namespace ricci::core::parsing {
namespace {

/// What becomes of a node's value.
enum class Fate : std::uint8_t { used, discarded, result_of_program };

struct Place {
  const SyntaxNode* node = nullptr;
  bool in_function = false;
  bool in_loop = false;
  Fate fate = Fate::used;
};

Place place_of_child(const Place& parent, std::size_t index) {
  const bool last = index + 1 == parent.node->children.size();
  Place place{&parent.node->child(index), parent.in_function, parent.in_loop};
  switch (parent.node->kind) {
    case SyntaxKind::function:
      place.in_function = last;
      place.in_loop = false;
      break;
    case SyntaxKind::while_:
    case SyntaxKind::for_:
      place.in_loop = parent.in_loop || last;
      place.fate = last ? Fate::discarded : Fate::used;
      break;
    case SyntaxKind::block:
      place.fate = last ? parent.fate : Fate::discarded;
      break;
    case SyntaxKind::if_:
      place.fate = last || index % 2 == 1 ? parent.fate : Fate::used;
      break;
    default:
      break;
  }
  return place;
}

void check_place(Program& program, const Place& place, const SignedStatements& signed_statements) {
  const Source& source = *program.source();
  const SyntaxNode& node = *place.node;
  if ((node.kind == SyntaxKind::break_ || node.kind == SyntaxKind::continue_) && !place.in_loop) {
    fail_at(source, node.span,
            fmt::format("`{}` is outside a loop{}", node.kind == SyntaxKind::break_ ? "break" : "continue",
                        place.in_function ? " of its function" : ""));
  }
  if (node.kind == SyntaxKind::return_ && !place.in_function) {
    fail_at(source, node.span, "`return` is outside a function");
  }
  if (place.fate != Fate::used && signed_statements.contains(&node)) {
    if (place.fate == Fate::discarded) {
      refuse_signed_statement(source, node);
    }
    program.set_signed_result(&node);
  }
}

}  // namespace

void check_placement(Program& program, const SignedStatements& signed_statements,
                     const std::stop_token& stop) {
  struct Visit {
    Place place;
    std::size_t next_child = 0;
  };
  std::vector<Visit> path{{{.node = &program.root(), .fate = Fate::result_of_program}}};
  while (!path.empty()) {
    throw_if_stopped(stop);
    Visit& parent = path.back();
    if (parent.next_child == parent.place.node->children.size()) {
      path.pop_back();
      continue;
    }
    const Place place = place_of_child(parent.place, parent.next_child++);
    check_place(program, place, signed_statements);
    path.push_back({place});
  }
}

}  // namespace ricci::core::parsing
