#include <array>
#include <boost/test/unit_test.hpp>
#include <limits>
#include <semaphore>
#include <thread>

#include "ricci/ricci.hpp"
#include "tests/support/temporary_folder.hpp"

namespace ricci::test {
namespace {

using Reals = std::vector<double>;
using Kind = Error::Kind;

auto of_kind(Kind kind) {
  return [kind](const Error& error) { return error.kind() == kind; };
}

struct Embedding {
  Reals reals(std::string_view source) { return session.eval(source).tensor().to_vector<double>(); }
  std::string shown(std::string_view source) { return session.eval(source).str(); }

  /// As if it were a file in the folder.
  [[nodiscard]] Script script(std::string text) const { return {"main.ric", std::move(text), folder.path()}; }

  void lend(std::string_view name) {
    session.set(name, Tensor::from_blob(blob.data(), DType::float64, {std::ssize(blob)}));
  }

  Reals blob{1, 2, 3};
  TemporaryFolder folder;
  std::string printed;
  Session session{{.allow_files = true, .print = [this](std::string_view text) { printed += text; }}};
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(embedding, Embedding)

BOOST_AUTO_TEST_CASE(tensors_cross_the_boundary) {
  std::array<float, 6> elements{1, 2, 3, 4, 5, 6.5};
  session.set("x", Tensor::from_blob(elements.data(), DType::float32, {2, 3}));
  const Tensor transposed = session.eval("x.T").tensor();
  BOOST_CHECK(transposed.dtype() == DType::float32);
  BOOST_TEST(transposed.shape() == (std::vector<std::int64_t>{3, 2}));
  BOOST_TEST(transposed.to_vector<int>() == (std::vector{1, 4, 2, 5, 3, 6}));
  BOOST_TEST(session.eval("sum(x)").tensor().item<double>() == 21.5);
  BOOST_TEST(session.eval("2^62 + 1").tensor().item<std::int64_t>() == (1L << 62) + 1);
  BOOST_CHECK_EXCEPTION(static_cast<void>(transposed.item<double>()), Error, of_kind(Kind::shape));
  BOOST_CHECK_EXCEPTION(reals("'text'"), Error, of_kind(Kind::type));
  BOOST_CHECK_THROW(Tensor::from_blob(nullptr, DType::float64, {1}), Error);
  BOOST_CHECK_THROW(Tensor::from_blob(elements.data(), DType::float32, {-1}), Error);
  session.set("nothing", Tensor::from_blob(nullptr, DType::int64, {0, 2}));
  BOOST_TEST(reals("sum(nothing, axis=0)") == (Reals{0, 0}));
}

BOOST_AUTO_TEST_CASE(a_blob_is_never_written) {
  blob.assign(200'000, 1);
  for (const char* source : {"x[0] = 5", "x += 4", "x[[0]] = 5", "x[:] = 5", "x = x[::-1]; x[0] += 4"}) {
    lend("x");
    session.eval(source);
    BOOST_TEST(reals("x[0]") == Reals{5}, source);
    BOOST_CHECK_MESSAGE(blob == Reals(blob.size(), 1), source);
  }
}

BOOST_AUTO_TEST_CASE(only_the_variable_itself_follows_the_host) {
  lend("x");
  session.eval("alias = x; view = x[::-1]; deferred = x * 2; held = dict(x=x); f(y=x) = y; g() = x");
  const Value value = session.eval("x");
  BOOST_CHECK_THROW(session.eval("before_failing = x + 1; error('stop')"), Error);
  blob[0] = 100;
  BOOST_TEST(reals("(x[0], g()[0])") == (Reals{100, 100}));
  BOOST_TEST(reals("(alias[0], view[2], deferred[0], held.x[0], f()[0], before_failing[0])") ==
             (Reals{1, 1, 2, 1, 1, 2}));
  BOOST_TEST(value.tensor().to_vector<double>() == (Reals{1, 2, 3}));

  session.eval("x = x + 1");
  blob[0] = 0;
  BOOST_TEST(reals("x") == (Reals{101, 3, 4}));
  lend("x");
  session.eval("del x");
  BOOST_CHECK_EXCEPTION(session.eval("x"), Error, of_kind(Kind::name));
}

BOOST_AUTO_TEST_CASE(set_takes_numbers_text_and_values) {
  lend("count");
  session.set("count", 3);
  session.set("truth", true);
  session.set("real", 0.5F);
  session.set("huge", std::numeric_limits<std::uint64_t>::max());
  session.set("θ", "text");
  session.set("words", std::vector<std::string>{"a", "b"});
  session.set("twice", session.eval("x -> 2 * x"));
  BOOST_TEST(shown("(twice(count), truth, real, huge, θ, words)") ==
             "(6, True, 0.5, 18446744073709551615, 'text', ('a', 'b'))");
  for (const char* name : {"", "2x", "for", "a b", "a.b", " a"}) {
    BOOST_CHECK_EXCEPTION(session.set(name, 1), Error, of_kind(Kind::name));
  }
}

BOOST_AUTO_TEST_CASE(values_outlive_their_session_and_move_to_another) {
  const Value tensor = Session().eval("x = [1, 2]; (x * 3)[::-1]");
  const Value big = Session().eval("2^70");
  const Value function = Session().eval("k = 2; f(x) = k * x; f");
  BOOST_TEST(tensor.json() == "[6, 3]");
  BOOST_TEST(Session().eval("'a'").repr() == "'a'");
  BOOST_TEST(Session().eval("x = 1").is_none());
  BOOST_TEST(function.str().find('f') != std::string::npos);
  session.set("x", tensor);
  session.set("big", big);
  BOOST_TEST(reals("x + big // 2^69") == (Reals{8, 5}));
  BOOST_CHECK_EXCEPTION(session.set("f", function), Error, of_kind(Kind::type));
  BOOST_TEST(Session(std::move(session)).eval("len(x)").str() == "2");
}

BOOST_AUTO_TEST_CASE(errors_have_a_kind_and_a_position) {
  BOOST_CHECK_EXCEPTION(session.eval("1 +* 2"), Error, of_kind(Kind::syntax));
  BOOST_CHECK_EXCEPTION(session.eval("f(1,"), Error, of_kind(Kind::incomplete));
  BOOST_CHECK_EXCEPTION(session.eval("to([1], 'cuda:200')"), Error, of_kind(Kind::device));
  BOOST_CHECK_EXCEPTION(session.eval(script("kept = 1\n  error('why')")), Error, [](const Error& error) {
    const Position& at = *error.position();
    return error.what() == std::string("why") && at.file == "main.ric" && at.line == 2 && at.column == 3;
  });
  BOOST_TEST(shown("kept") == "1");
}

BOOST_AUTO_TEST_CASE(check_resolves_names_and_runs_nothing) {
  lend("x");
  folder.write("good.ric", "print('loaded'); helper(y) = std(y)");
  folder.write("bad.ric", "f() = missing");
  session.check(script("import 'good.ric'; f() = helper(later); later = x; error('ran')"));
  BOOST_TEST(printed == "");
  BOOST_CHECK_EXCEPTION(session.eval("later"), Error, of_kind(Kind::name));
  BOOST_CHECK_EXCEPTION(session.check(script("if False { missing }")), Error, of_kind(Kind::name));
  BOOST_CHECK_EXCEPTION(session.check(script("import 'bad.ric'")), Error, of_kind(Kind::name));
  session.eval(script("import 'good.ric'"));
  BOOST_TEST(printed == "loaded\n");
}

BOOST_AUTO_TEST_CASE(imports_run_once_and_are_relative_to_their_file) {
  folder.write("lib/outer.ric", "import 'inner.ric'; print('outer'); f(x) = scale * x");
  folder.write("lib/inner.ric", "import 'outer.ric'; print('inner'); scale = 3");
  BOOST_TEST(session.eval(script("import 'lib/outer.ric'; import 'lib/../lib/inner.ric'; f(2)")).str() ==
             "6");
  session.eval(script("import 'lib/outer.ric'"));
  BOOST_TEST(printed == "inner\nouter\n");
}

BOOST_AUTO_TEST_CASE(a_failed_import_names_its_file_and_can_be_tried_again) {
  const Script importer = script("import 'part.ric'; y");
  BOOST_CHECK_EXCEPTION(session.eval(importer), Error, of_kind(Kind::file));
  folder.write("part.ric", "y = (1,");
  BOOST_CHECK_EXCEPTION(session.eval(importer), Error, of_kind(Kind::syntax));
  folder.write("part.ric", "\ny = missing");
  BOOST_CHECK_EXCEPTION(session.eval(importer), Error, [](const Error& error) {
    return error.position()->file.ends_with("part.ric") && error.position()->line == 2;
  });
  folder.write("part.ric", "y = 4");
  BOOST_TEST(session.eval(importer).str() == "4");
}

BOOST_AUTO_TEST_CASE(by_default_only_the_host_may_use_files) {
  Session sandbox;
  sandbox.set("old", (folder / "old.npy").string());
  sandbox.set("new", (folder / "new.npy").string());
  sandbox.save(folder / "old.npy", sandbox.eval("[1, 2]"));
  folder.write("part.ric", "y = 1");
  for (const char* source : {"load(old)", "save(new, [1])", "import 'part.ric'"}) {
    BOOST_CHECK_EXCEPTION(sandbox.eval(script(source)), Error, of_kind(Kind::file));
  }
  BOOST_CHECK_EXCEPTION(sandbox.check(script("import 'part.ric'")), Error, of_kind(Kind::file));
  BOOST_TEST(folder.entry_count() == 2);
  BOOST_TEST(sandbox.load(folder / "old.npy").json() == "[1, 2]");

  session.set("path", (folder / "table.csv").string());
  BOOST_TEST(reals("save(path, [[1, 2.5], [3, 4]]); load(path).T") == (Reals{1, 3, 2.5, 4}));
}

BOOST_AUTO_TEST_CASE(a_stop_from_another_thread_ends_loops_and_kernels) {
  std::binary_semaphore started(0);
  Session busy({.print = [&](std::string_view) { started.release(); }});
  busy.eval("x = arange(1e6); y = 1");
  for (const char* source :
       {"print(); y = { while True {} }", "print(); y = realize(sum(sin(x[:, None] * x)))"}) {
    std::stop_source stop;
    const std::jthread stopper([&] {
      started.acquire();
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      stop.request_stop();
    });
    BOOST_CHECK_THROW(busy.eval(source, stop.get_token()), Cancelled);
    BOOST_CHECK_THROW(busy.eval("y = 2", stop.get_token()), Cancelled);
    BOOST_TEST(busy.eval("y").str() == "1");
  }
}

BOOST_AUTO_TEST_CASE(a_print_handler_may_throw_but_not_evaluate) {
  Session nested({.print = [&](std::string_view) { nested.eval("1"); }});
  BOOST_CHECK_THROW(nested.eval("print(1)"), Error);
  Session throwing({.print = [](std::string_view) { throw std::domain_error("host"); }});
  BOOST_CHECK_THROW(throwing.eval("x = 1; for i in range(3) { print(i) }"), std::domain_error);
  BOOST_TEST(throwing.eval("x").str() == "1");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ricci::test
