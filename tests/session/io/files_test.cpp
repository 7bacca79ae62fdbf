#include "session/io/files.hpp"
#include "algebra/scalar.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <bit>
#include <boost/test/unit_test.hpp>
#include <charconv>
#include <cmath>
#include <limits>
#include <random>
#include <thread>
#include <vector>

#include "algebra/error.hpp"
#include "tests/support/temporary_folder.hpp"

namespace ricci::core {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;

double element_at(const Array& array, std::int64_t offset) {
  return visit_dtype(array.dtype, [&]<class T>(T) { return convert<double>(array.elements<T>()[offset]); });
}

/// The elements in C order.
std::vector<double> elements_of(const Array& array) {
  std::vector<double> elements;
  for (std::int64_t index = 0; index < array.size(); ++index) {
    std::int64_t offset = 0;
    std::int64_t rest = index;
    for (std::size_t axis = array.layout.rank(); axis-- > 0; rest /= array.shape()[axis]) {
      offset += rest % array.shape()[axis] * array.layout.strides[axis];
    }
    elements.push_back(element_at(array, offset));
  }
  return elements;
}

/// `float64 (2,) 1 2.5`
std::string describe(const Array& array) {
  std::string text = fmt::format("{} {}", info(array.dtype).name, to_string(array.shape()));
  for (const double element : elements_of(array)) {
    text += fmt::format(" {}", element);
  }
  return text;
}

std::string npy_file(std::string_view dict, std::string_view data, char version = 1) {
  std::string length(version == 1 ? 2 : 4, '\0');
  length.front() = static_cast<char>(dict.size());
  return fmt::format("\x93NUMPY{}{}{}{}{}", version, '\0', length, dict, data);
}

std::string npy_dict(std::string_view type, std::string_view shape, std::string_view fortran = "False") {
  return fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': {}, }}", type, fortran, shape);
}

template <class T>
std::string bytes_of(const std::vector<T>& elements) {
  return {reinterpret_cast<const char*>(elements.data()), elements.size() * sizeof(T)};
}

template <class Action>
void check_fails(ErrorKind kind, std::string_view part, Action action) {
  try {
    action();
    BOOST_ERROR("no error that says " << part);
  } catch (const Error& error) {
    BOOST_TEST((error.kind() == kind), "wrong kind: " << error.what());
    BOOST_TEST(std::string_view(error.what()).find(part) != std::string_view::npos, error.what()
                                                                                        << " lacks " << part);
  }
}

struct Files {
  [[nodiscard]] Array load(const fs::path& path, const TableOptions& options = {}) const {
    return std::get<Array>(load_file(path, options, *allocator, stop.get_token()));
  }

  std::string npy(std::string_view bytes) { return describe(load(folder.write("x.npy", bytes))); }

  std::string table(std::string_view text, const TableOptions& options = {}) {
    return describe(load(folder.write("x.csv", text), options)).substr("float64 "s.size());
  }

  void npy_fails(std::string_view bytes, std::string_view part) {
    check_fails(ErrorKind::file, part, [&] { npy(bytes); });
  }

  void table_fails(std::string_view text, std::string_view part, const TableOptions& options = {}) {
    check_fails(ErrorKind::file, part, [&] { table(text, options); });
  }

  template <class T>
  [[nodiscard]] Array make(const Shape& shape, const std::vector<T>& elements) const {
    Array array = allocator->allocate(dtype_of<T>(), shape);
    std::copy(elements.begin(), elements.end(), array.elements<T>());
    return array;
  }

  std::string saved(std::string_view name, const Array& array) {
    save_file(folder / name, array, stop.get_token());
    return folder.read(name);
  }

  test::TemporaryFolder folder;
  std::stop_source stop;
  std::shared_ptr<Allocator> allocator = Allocator::for_host(std::make_shared<MemoryBudget>(8 << 20));
};

BOOST_FIXTURE_TEST_SUITE(files, Files)

BOOST_AUTO_TEST_CASE(npy_versions_orders_and_shapes) {
  const std::string six = bytes_of<double>({1, 2, 3, 4, 5, 6});
  for (const char version : {'\1', '\2', '\3'}) {
    BOOST_TEST(npy(npy_file(npy_dict("<f8", "(2, 3)"), six, version)) == "float64 (2, 3) 1 2 3 4 5 6");
  }
  BOOST_TEST(npy(npy_file(npy_dict("<f8", "(2, 3)", "True"), six)) == "float64 (2, 3) 1 3 5 2 4 6");
  BOOST_TEST(npy(npy_file(npy_dict(">i8", "(1,)"), "\0\0\0\0\0\0\1\2"s)) == "int64 (1,) 258");
  BOOST_TEST(npy(npy_file(npy_dict(">f4", "()"), "\x3f\xc0\0\0"s)) == "float32 () 1.5");
  BOOST_TEST(npy(npy_file(npy_dict("<f8", "(0, 3)"), "")) == "float64 (0, 3)");
  BOOST_TEST(npy(npy_file(npy_dict("|b1", "(3,)"), "\0\7\xff"s)) == "bool (3,) 0 1 1");
  BOOST_TEST(npy(npy_file(R"({"shape":(2L,),"fortran_order":False,"descr":"<f8"})", six)) ==
             "float64 (2,) 1 2");
  BOOST_TEST(load(folder.write("X.NpY", npy_file(npy_dict("<f8", "(6,)"), six))).size() == 6);
}

BOOST_AUTO_TEST_CASE(npy_faults_are_named_before_allocating) {
  npy_fails("", "x.npy\": it is empty");
  npy_fails("1,2\n3,4\n", "not an .npy file");
  npy_fails("\x80\x04 pickled", "pickle");
  npy_fails("PK\3\4 zipped", "zip");
  npy_fails(npy_file(npy_dict("|O", "(1,)"), ""), "Python objects");
  npy_fails(npy_file(npy_dict("<U3", "(1,)"), ""), "<U3");
  npy_fails(npy_file(npy_dict("<f16", "(1,)"), ""), "float128");
  npy_fails(npy_file("{'descr': [('a', '<f8')]}", ""), "records");
  npy_fails(npy_file("{'descr': '<f8'}", ""), "lacks");
  npy_fails(npy_file(npy_dict("<f8", "(1,)"), "", 4), "version 4");
  npy_fails(npy_file(npy_dict("<f8", "(1000000, 1000000)"), "12345678"), "but 8 follow");
  npy_fails(npy_file(npy_dict("<f8", "(-1,)"), ""), "negative");
  npy_fails(npy_file(npy_dict("<f8", "(4294967296, 4294967296)"), ""), "impossible shape");
  npy_fails(npy_file(npy_dict("<f8", "(99999999999999999999,)"), ""), "damaged");
  npy_fails("\x93NUMPY\2\0\xff\xff\xff\xff"s, "claims a length");
  const std::string whole = npy_file(npy_dict("<f8", "(1,)"), "12345678");
  for (std::size_t size = 0; size < whole.size(); ++size) {
    npy_fails(whole.substr(0, size), "x.npy");
  }
  BOOST_TEST(allocator->budget()->peak() == 0U);
}

BOOST_AUTO_TEST_CASE(npy_is_written_as_numpy_writes_it) {
  std::string dict = npy_dict("<i8", "(2, 1)");
  dict.resize(117, ' ');
  BOOST_TEST(saved("x.npy", make<std::int64_t>({2, 1}, {7, -8})) ==
             npy_file(dict + '\n', bytes_of<std::int64_t>({7, -8})));
  for (const Array& array :
       {make<bool>({2}, {true, false}), make<float>({}, {0.5F}), make<double>({3, 0}, {})}) {
    BOOST_TEST(npy(saved("y.npy", array)) == describe(array));
  }
}

BOOST_AUTO_TEST_CASE(tables_in_many_dialects) {
  for (const char* text : {
           "0.5,-7\n20,3e2",
           "0.5,-7\r20,300\r",
           "\ufeff.5,-7.\r\n+20,3E+02\r\n",
           "x;y\n0,5;-7\n20;300,0\n",
           "x;y\n0.5;-7\n20;300\n",
           "time s\tpath m\n0,5\t-7\n20\t300\n",
           "x y\n  0.5 \t -7\n 20   300  \n",
           "0,5 -7\n20 300\n",
           "0.5 , -7\n20, 300\n",
           "\"x,\n\"\"a\"\"\",\"y\"\n\"0,5\", \"-7\" \n\"\",\"\"\n\" 20 \",300\n",
           "# made today\n0.5,\u22127 # first\n  # second\n \n,\n20,300\n\n",
           "Trial 12 of 2024\n\nDate:,2024\nx,2theta\nm,(s)\n0.5,-7\n20,300\n",
           "sep=;\nx;y;\n0,5;-7;\n20;300;\n",
           "Ma\xdf,5\" disk\n0.5,-7,\n20,300,\n",
       }) {
    BOOST_TEST_CONTEXT(text) {
      BOOST_TEST(table(text) == "(2, 2) 0.5 -7 20 300");
    }
  }
}

BOOST_AUTO_TEST_CASE(table_shapes_and_special_cells) {
  BOOST_TEST(table("7") == "(1,) 7");
  BOOST_TEST(table("1,2,3") == "(1, 3) 1 2 3");
  BOOST_TEST(table("Run 3\n\nt\n1\n\n2.5\nNA\n") == "(3,) 1 2.5 nan");
  BOOST_TEST(table("1,\n2,\n") == "(2,) 1 2");
  BOOST_TEST(table("a,b\n1,\n2,\n") == "(2, 2) 1 nan 2 nan");
  BOOST_TEST(table("1\t\t3\n\t5\t\n") == "(2, 3) 1 nan 3 nan 5 nan");
  BOOST_TEST(table("#N/A,na,NaN\n-INF,+inf,Infinity\n") == "(2, 3) nan nan nan -inf inf inf");
  BOOST_TEST(table("1e999,-1e99999,1e-999,-1e-99999,5e-324,-0") == "(1, 6) inf -inf 0 -0 5e-324 -0");
  BOOST_TEST(table("1,234;5,678\n") == "(1, 2) 1.234 5.678");
}

BOOST_AUTO_TEST_CASE(a_late_decimal_comma_is_found) {
  std::string text;
  for (int row = 0; row < 5000; ++row) {
    text += "1\t2\n";
  }
  BOOST_TEST(table(text + "3\t4,5\n").ends_with("1 2 3 4.5"));
}

BOOST_AUTO_TEST_CASE(table_faults_name_their_place) {
  table_fails("1,2\n\n3\n", "x.csv\": line 3 has 1 cell, but line 1 has 2");
  table_fails("1 2\r\n3 4 5 6\r\n", "line 2 has 4 cells");
  table_fails("\"a\nb\",c\n1,2\n3,x7\n", "line 4, cell 2 is \"x7\"");
  table_fails("1,2\n#DIV/0!,4\n", "#DIV/0!");
  table_fails("1,2\n+-3,4\n", "+-3");
  table_fails("1,2\n\"3,4\n", "line 2, cell 1");
  table_fails("size,name\n1,ant\n2,bee\n", "line 2, cell 2 is \"ant\"");
  table_fails("a,b\n", "no row of numbers");
  table_fails("# nothing\n", "no rows");
  table_fails(
      "\xff\xfe"
      "1\0,\0"s,
      "UTF-16");
  table_fails("1\0,\0"s, "UTF-16");
}

BOOST_AUTO_TEST_CASE(a_faulty_first_row_is_not_a_header) {
  table_fails("1,x\n3,4\n", "line 1, cell 2 is \"x\"");
  table_fails("a b\nx 2\n3 4\n", "line 2, cell 1");
  table_fails("a,b\nx,NA\n3,4\n", "line 2, cell 1");
  table_fails("1.5x\n2\n", "1.5x");
  table_fails("t\nx\n2\n", "line 2, cell 1");
  table_fails("1;2\n3,4\n5,6\n", "line 1");
}

BOOST_AUTO_TEST_CASE(ambiguity_names_the_option_that_settles_it) {
  table_fails("id,2023\n1,2\n", "skiprows=1");
  BOOST_TEST(table("id,2023\n1,2\n", {.skip_rows = 1}) == "(1, 2) 1 2");
  table_fails(",0,1\n0,5,6\n", "skiprows=1");
  BOOST_TEST(table(",0,1\n0,5,6\n", {.skip_rows = 0}) == "(2, 3) nan 0 1 0 5 6");
  table_fails("t\n1,5\n2,25\n", "decimal=");
  BOOST_TEST(table("t\n1,5\n2,25\n", {.decimal = ','}) == "(2,) 1.5 2.25");
  BOOST_TEST(table("t\n1,5\n2,25\n", {.delimiter = ','}) == "(2, 2) 1 5 2 25");
  table_fails("1,234\t5\n", "decimal=");
  BOOST_TEST(table("1,234\t5\n", {.decimal = ','}) == "(1, 2) 1.234 5");
  BOOST_TEST(table("1,234\t5\n", {.decimal = '.'}) == "(1, 2) 1234 5");
  table_fails("1.234;5\n", "decimal=");
  table_fails("1.234,5;0,5\n", "decimal=");
  BOOST_TEST(table("1.234,5;0,5\n", {.decimal = ','}) == "(1, 2) 1234.5 0.5");
  table_fails("1,5;2.5\n", "\"2.5\"", {.decimal = ','});
  BOOST_TEST(table("1|2\n", {.delimiter = '|'}) == "(1, 2) 1 2");
  BOOST_TEST(table("1\t\t2\n3\t4\n", {.delimiter = ' '}) == "(2, 2) 1 2 3 4");
  check_fails(ErrorKind::value, "decimal=", [&] { table("1", {.decimal = 'x'}); });
}

BOOST_AUTO_TEST_CASE(random_text_gives_a_table_or_a_file_error) {
  constexpr std::string_view alphabet = "0123,,;\t \n\n\r\"#.-ex";
  std::mt19937 random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    std::string text(random() % 16, ' ');
    std::ranges::generate(text, [&] { return alphabet[random() % alphabet.size()]; });
    try {
      BOOST_TEST(load(folder.write("x.txt", text)).size() <= std::ssize(text) + 1);
    } catch (const Error& error) {
      BOOST_TEST((error.kind() == ErrorKind::file), text);
    }
  }
}

BOOST_AUTO_TEST_CASE(tables_are_written_in_the_fewest_digits) {
  constexpr double inf = std::numeric_limits<double>::infinity();
  BOOST_TEST(saved("x.csv", make<double>({2, 2}, {0.1, 2, -inf, -std::nan("")})) == "0.1,2\n-inf,nan\n");
  BOOST_TEST(saved("x.tsv", make<bool>({1, 2}, {true, false})) == "1\t0\n");
  BOOST_TEST(saved("x.txt", make<float>({1, 2}, {0.1F, 1e30F})) == "0.1 1e+30\n");
  BOOST_TEST(saved("x.csv", make<std::int64_t>({2}, {9007199254740993, -1})) == "9007199254740993\n-1\n");
  BOOST_TEST(saved("x.csv", make<double>({}, {3})) == "3\n");
}

BOOST_AUTO_TEST_CASE(every_double_survives_a_table) {
  std::mt19937_64 random(2);
  std::vector<double> numbers(30'000);
  std::ranges::generate(numbers, [&] { return std::bit_cast<double>(random() & ~(std::uint64_t{1} << 52)); });
  for (const char* name : {"x.csv", "x.tsv", "x.txt"}) {
    saved(name, make({10'000, 3}, numbers));
    BOOST_TEST((elements_of(load(folder / name)) == numbers));
  }
}

BOOST_AUTO_TEST_CASE(numbers_of_every_length_are_correctly_rounded) {
  std::mt19937 random(3);
  std::string text;
  std::vector<double> numbers;
  while (numbers.size() < 20'000) {
    std::string cell(1 + random() % 22, '0');
    std::ranges::generate(cell, [&] { return static_cast<char>('0' + random() % 10); });
    cell.insert(random() % (cell.size() + 1), random() % 3, '.');
    cell.insert(0, random() % 2, '-');
    if (double number = 0;
        std::from_chars(cell.data(), cell.data() + cell.size(), number).ptr == cell.data() + cell.size()) {
      numbers.push_back(number);
      text += cell + (numbers.size() % 4 == 0 ? '\n' : ',');
    }
  }
  BOOST_TEST((elements_of(load(folder.write("x.csv", text))) == numbers));
}

BOOST_AUTO_TEST_CASE(a_failed_save_leaves_the_old_file_alone) {
  folder.write("x.csv", "old");
  check_fails(ErrorKind::shape, "(1, 1, 1)", [&] { saved("x.csv", make<double>({1, 1, 1}, {1})); });
  check_fails(ErrorKind::file, "no such file", [&] { saved("absent/x.csv", make<double>({}, {1})); });
  check_fails(ErrorKind::file, ".png, .csv, .tsv, .txt", [&] { saved("x.xls", make<double>({}, {1})); });
  stop.request_stop();
  BOOST_CHECK_THROW(saved("x.csv", make<double>({}, {1})), Cancelled);
  BOOST_TEST(folder.read("x.csv") == "old");
  BOOST_TEST(folder.entry_count() == 1);
}

BOOST_AUTO_TEST_CASE(saving_keeps_links_and_permissions) {
  constexpr auto mode = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_write;
  fs::permissions(folder.write("real/x.csv", "old"), mode);
  fs::create_symlink("real/x.csv", folder / "link.csv");
  fs::create_symlink("real/new.csv", folder / "dangling.csv");
  fs::create_symlink("loop.csv", folder / "loop.csv");
  saved("link.csv", make<double>({}, {1}));
  saved("dangling.csv", make<double>({}, {2}));
  BOOST_TEST(folder.read("real/x.csv") == "1\n");
  BOOST_TEST(folder.read("real/new.csv") == "2\n");
  BOOST_TEST((fs::status(folder / "real/x.csv").permissions() == mode));
  check_fails(ErrorKind::file, "symbolic links", [&] { saved("loop.csv", make<double>({}, {1})); });
}

BOOST_AUTO_TEST_CASE(pipes_are_read_to_their_end_or_to_a_stop) {
  BOOST_REQUIRE(mkfifo((folder / "pipe.txt").c_str(), S_IRWXU) == 0);
  const std::string text(100'000, 'a');
  std::jthread writer([&] { folder.write("pipe.txt", text); });
  BOOST_TEST((read_text(folder / "pipe.txt", text.size()) == text));
  writer = std::jthread([&] { stop.request_stop(); });
  BOOST_CHECK_THROW(static_cast<void>(load(folder / "pipe.txt")), Cancelled);
}

BOOST_AUTO_TEST_CASE(saving_to_a_pipe_waits_for_a_reader_or_a_stop) {
  const fs::path pipe = folder / "pipe.txt";
  BOOST_REQUIRE(mkfifo(pipe.c_str(), S_IRWXU) == 0);
  std::string received;
  std::jthread reader([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    received = read_text(pipe, 100);
  });
  save_bytes(pipe, "late", stop.get_token());
  reader.join();
  BOOST_TEST(received == "late");
  stop.request_stop();
  BOOST_CHECK_THROW(save_bytes(pipe, "unread", stop.get_token()), Cancelled);
}

BOOST_AUTO_TEST_CASE(limits_hold) {
  BOOST_TEST(read_text(folder.write("x.ric", "abc"), 3) == "abc");
  check_fails(ErrorKind::limit, "limit of 2 B", [&] { read_text(folder / "x.ric", 2); });
  check_fails(ErrorKind::limit, "limit of 1 MiB", [] { read_text("/dev/zero", 1 << 20); });
  check_fails(ErrorKind::file, "directory", [&] { read_text(folder.path(), 1 << 20); });
  check_fails(ErrorKind::limit, "memory limit", [&] { table(std::string(9 << 20, '\n')); });
  BOOST_TEST(allocator->budget()->live() == 0U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ricci::core
