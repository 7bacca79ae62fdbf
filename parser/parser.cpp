#include "parser/parser.hpp"

#include <limits>
#include <utility>

#include "algebra/glyph.hpp"
#include "parser/characters.hpp"
#include "parser/large_stack.hpp"
#include "parser/state.hpp"

namespace ricci::core {
namespace {

using namespace parsing;

/// Nearly all text nests less than this, and is read on the caller's stack, of which it takes little.
constexpr std::size_t caller_stack_levels = 16;

/// Holds the deepest nesting allowed, in builds without optimisation too. Untouched pages cost no memory.
constexpr std::size_t large_stack_bytes = std::size_t{256} << 20;

SourcePtr checked_source(std::string name, std::string text) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) {
    text.erase(0, byte_order_mark.size());
  }
  auto source = std::make_shared<const Source>(Source{std::move(name), std::move(text)});
  if (source->text.size() > max_source_bytes) {
    fail_at(*source, {},
            fmt::format("the source passes the limit of {}; keep data in files and `load` it",
                        format_bytes(max_source_bytes)),
            ErrorKind::limit);
  }
  const auto valid = static_cast<std::uint32_t>(valid_utf8_size(source->text));
  if (valid < source->text.size()) {
    fail_at(*source, {valid, valid + 1},
            fmt::format("the byte 0x{:02X} is not valid UTF-8; save the text as UTF-8",
                        static_cast<unsigned char>(source->text[valid])));
  }
  return source;
}

std::shared_ptr<Program> read_program(const SourcePtr& source, NameTable& names, const BudgetPtr& budget,
                                      const std::stop_token& stop, std::size_t stack_levels) {
  Reader reader(*source, stop, stack_levels);
  try {
    auto program = std::make_shared<Program>(source, budget);
    State state{reader, Builder(*program), names};
    read_statements(state);
    const Match whole{.span = reader.span(source->text)};
    program->set_root(program->add(state.tree.gather(SyntaxKind::block, whole)));
    check_placement(*program, state.signed_statements, stop);
    return program;
  } catch (Error& error) {
    source->locate(error, reader.progress());
    throw;
  }
}

}  // namespace

std::shared_ptr<Program> parse(std::string name, std::string text, NameTable& names, const BudgetPtr& budget,
                               const std::stop_token& stop) {
  const SourcePtr source = checked_source(std::move(name), std::move(text));
  try {
    return read_program(source, names, budget, stop, caller_stack_levels);
  } catch (const StackTooSmall&) {
    // Starting over costs one more pass at most; changing stacks at each deep place would cost a thread each.
    std::shared_ptr<Program> program;
    run_on_large_stack(large_stack_bytes, [&] {
      program = read_program(source, names, budget, stop, std::numeric_limits<std::size_t>::max());
    });
    return program;
  }
}

}  // namespace ricci::core
