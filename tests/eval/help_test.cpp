#include "eval/help.hpp"

#include <fmt/core.h>

#include <set>

#include "eval/library.hpp"
#include "eval/prelude.hpp"
#include "tests/support/fixture.hpp"
#include "tests/support/run.hpp"
#include "tests/support/temporary_folder.hpp"

namespace ricci::test {
namespace {

/// The examples of the file functions write into the current folder.
class InTemporaryFolder {
 public:
  InTemporaryFolder() { std::filesystem::current_path(folder_.path()); }
  InTemporaryFolder(const InTemporaryFolder&) = delete;
  InTemporaryFolder& operator=(const InTemporaryFolder&) = delete;
  ~InTemporaryFolder() { std::filesystem::current_path(before_); }

 private:
  std::filesystem::path before_ = std::filesystem::current_path();
  TemporaryFolder folder_;
};

constexpr std::string_view comparison = R"(
fn require_same(actual, expected) {
  if repr(actual) == repr(expected) { return None }
  a, b = array(actual), array(expected)
  is_exact = x -> "float" not in str(x.dtype) and "complex" not in str(x.dtype)
  close = a.shape == b.shape and is_exact(a) == is_exact(b) and allclose(a, b, 1e-5, (b == 0) * 1e-12, True)
  assert(close, f"the value is {actual}")
}
)";

void run_example(std::string_view example) {
  Session session({.allow_files = true, .print = [](std::string_view) {}});
  const std::size_t comment = example.rfind("  # ");
  if (comment == std::string_view::npos) {
    session.eval(example);
    return;
  }
  session.eval(comparison);
  session.eval(fmt::format("tree_map(require_same, {{ {} }}, {})", example.substr(0, comment),
                           example.substr(comment + 4)));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(help)

BOOST_FIXTURE_TEST_CASE(every_function_has_help_and_an_example_that_holds, InTemporaryFolder) {
  Fixture fixture;
  core::Environment& environment = fixture.context().environment();
  std::vector<std::string_view> names;
  environment.library().list(names);
  BOOST_TEST(names.size() > 200U);
  for (const std::string_view name : names) {
    const core::Value& value = *environment.library().find(environment.names().intern(name));
    if (!value.is_callable() || value.is<DType>()) {
      continue;
    }
    const core::Help help = core::help_on(value).value();
    BOOST_TEST(help.text.ends_with('.'), name << " has no help");
    BOOST_TEST(!help.example.empty(), name << " has no example");
    try {
      run_example(help.example);
    } catch (const Error& error) {
      BOOST_ERROR(help.example << ": " << error.what());
    }
  }
}

BOOST_AUTO_TEST_CASE(a_wrong_example_is_noticed) {
  for (const char* example : {"1.0  # 1.001", "[1]  # 1", "2  # 2.0", "(1, 2)  # (1, 3)", "'a'  # 'b'"}) {
    BOOST_CHECK_THROW(run_example(example), Error);
  }
}

BOOST_AUTO_TEST_CASE(each_definition_of_the_prelude_stands_alone_under_a_name_of_its_own) {
  Fixture fixture;
  core::Environment& environment = fixture.context().environment();
  std::set<std::string_view> names;
  for (const core::PreludeEntry& entry : core::split_prelude(environment.host().prelude())) {
    BOOST_TEST(names.insert(entry.name).second, entry.name << " is defined twice");
    const core::Resolved definition = environment.compile("<prelude>", std::string(entry.text), {}, {});
    BOOST_TEST(definition.program->root().children.size() == 1U, entry.name << " is several statements");
    const core::Value* value = environment.library().find(environment.names().intern(entry.name));
    BOOST_TEST((value == nullptr || value->is<core::ClosurePtr>()), entry.name << " is hidden by a built-in");
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ricci::test
