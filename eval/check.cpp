#include "eval/check.hpp"

#include <algorithm>
#include <deque>

#include "eval/ambito.hpp"
#include "eval/diagnosis/unknown_name.hpp"
#include "eval/library.hpp"

namespace ricci::core {
namespace {

template <class Check>
void located(const Program& program, const SyntaxNode& node, const Check& check) {
  try {
    check();
  } catch (Error& error) {
    program.source()->locate(error, node.span);
    throw;
  }
}

std::deque<Resolved> with_imports(Environment& environment, Resolved program, const std::stop_token& stop) {
  std::deque<Resolved> programs{std::move(program)};
  std::set<std::filesystem::path> seen;
  for (std::size_t next = 0; next < programs.size(); ++next) {
    const Resolved& importer = programs[next];
    for (const SyntaxNode* import : importer.imports) {
      const std::filesystem::path file = imported_file(*importer.program, *import);
      if (seen.insert(file_identity(file)).second) {
        located(*importer.program, *import,
                [&] { programs.push_back(environment.compile_file(file, stop)); });
      }
    }
  }
  return programs;
}

}  // namespace

void check_names(Environment& environment, Resolved program, IVars& globals, const std::stop_token& stop) {
  const std::deque<Resolved> programs = with_imports(environment, std::move(program), stop);
  Ambito defined(globals);
  for (const Resolved& each : programs) {
    for (const Name name : each.defined) {
      defined.declare(name).value.emplace();
    }
  }
  for (const Resolved& each : programs) {
    std::vector<const SyntaxNode*> unknown = each.unset;
    std::ranges::copy_if(each.free, std::back_inserter(unknown),
                         [&](const SyntaxNode* use) { return defined.find(use->name) == nullptr; });
    if (unknown.empty()) {
      continue;
    }
    const SyntaxNode& first =
        *std::ranges::min(unknown, {}, [](const SyntaxNode* use) { return use->span.begin; });
    located(*each.program, first, [&] {
      if (defined.find(first.name) != nullptr) {
        refuse_unassigned_name(first.name);
      }
      refuse_unknown_name(first, *each.program->source(), defined, environment.library());
    });
  }
}

}  // namespace ricci::core
