// The formats beyond one plain tensor, through the language.

#include <boost/algorithm/hex.hpp>
#include <boost/test/unit_test.hpp>
#include <random>

#include "algebra/dtype.hpp"
#include "eval/containers.hpp"
#include "ricci/session.hpp"
#include "session/io/files.hpp"
#include "tests/support/temporary_folder.hpp"

namespace ricci {
namespace {

using namespace std::string_literals;
using boost::algorithm::unhex;
using Kind = Error::Kind;

/// From `numpy.savez_compressed(w=uint8([1, 2, 3]))`, whose local header is zip64.
const std::string deflated_npz = unhex(
    "504b03042d0000000800000021002ae38eb1ffffffffffffffff05001400772e6e70790100100083000000000000004700000000"
    "0000009bec17ea1b10c9c850c650ad9e925a9c5ca46ea5a05e536aa8aea3a09e965f54529498179f5f94920a12774bcc294e058a"
    "17672416a402f91ac63a9a3a0ab50a14002e46266600504b01022d032d0000000800000021002ae38eb147000000830000000500"
    "00000000000000000000800100000000772e6e7079504b05060000000001000100330000007e0000000000"s);

// From PyPNG.
const std::string interlaced_palette_png = unhex(
    "89504e470d0a1a0a0000000d4948445200000003000000020103000001d0bdc4cf00000006504c544501020304050695536f4800"
    "00000274524e5300ff5b9122b50000000e49444154789c636000820686030002480141f80f64d80000000049454e44ae426082"s);
const std::string two_bit_grey_png = unhex(
    "89504e470d0a1a0a0000000d494844520000000400000001020000000096e748b00000000a49444154789c63900600001d001c8e"
    "f4f5210000000049454e44ae426082"s);
const std::string deep_grey_alpha_png = unhex(
    "89504e470d0a1a0a0000000d4948445200000001000000011004000000e58cd0410000000d49444154789c636064626004000010"
    "00053c2ef4a50000000049454e44ae426082"s);

std::string safetensors_file(std::string_view header, std::string_view data) {
  std::string length(8, '\0');
  length.front() = static_cast<char>(header.size());
  return fmt::format("{}{}{}", length, header, data);
}

std::string record(std::string_view key, std::string_view dtype, std::string_view shape, int begin, int end) {
  return fmt::format(R"("{}":{{"dtype":"{}","shape":{},"data_offsets":[{},{}]}})", key, dtype, shape, begin,
                     end);
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

struct Formats {
  /// Programs call the file `path`.
  void use(std::string_view file) {
    name = file;
    session.set("path", (folder / name).string());
  }

  void write(std::string_view file, std::string_view bytes) {
    use(file);
    folder.write(name, bytes);
  }

  std::string json(std::string_view source) { return session.eval(source).json(); }

  std::string table(std::string_view text, std::string_view keywords = "") {
    write("x.csv", text);
    return replaced(json(fmt::format("load_table(path, {})", keywords)), "\"", "'");
  }

  void fails(std::string_view source, std::string_view cause, Kind kind = Kind::file) {
    try {
      session.eval(source);
      BOOST_ERROR("no error that says " << cause);
    } catch (const Error& error) {
      const std::string_view message = error.what();
      BOOST_TEST((error.kind() == kind), "wrong kind: " << message);
      BOOST_TEST((message.find(cause) != message.npos && message.find(name) != message.npos),
                 message << " lacks " << cause);
    }
  }

  void load_fails(std::string_view file, std::string_view bytes, std::string_view cause) {
    write(file, bytes);
    fails("load(path)", cause);
  }

  void table_fails(std::string_view text, std::string_view cause) {
    write("x.csv", text);
    fails("load_table(path)", cause);
  }

  test::TemporaryFolder folder;
  std::string name;
  Session session{{.max_memory = 16 << 20, .allow_files = true}};
};

BOOST_FIXTURE_TEST_SUITE(formats, Formats)

BOOST_AUTO_TEST_CASE(every_dtype_survives_or_is_refused) {
  for (const core::DTypeInfo& dtype : core::dtype_table) {
    session.eval(fmt::format(
        "x = astype([[0, 1, 2], [3, 4, 5]], {}); d = dict(b=True, t=x.T, e=x[:0], s=x[1, 1])", dtype.name));
    for (const auto& [file, lacking] :
         {std::pair{"x.npz", "bfloat16"}, std::pair{"x.safetensors", "complex128"}}) {
      use(file);
      if (dtype.name == lacking) {
        fails("save(path, d)", lacking);
      } else {
        BOOST_TEST(json("save(path, d); d.b = array(d.b); repr(load(path)) == repr(d)") == "true");
      }
    }
    BOOST_TEST(json("save_raw(path, x.T); repr(load_raw(path, x.dtype, (-1, 2))) == repr(x.T)") == "true");
    use("x.csv");
    if (dtype.kind == core::DTypeKind::complex) {
      fails("save(path, x)", dtype.name, Kind::type);
    } else {
      BOOST_TEST(json("save(path, x); load(path)") == json("float64(x)"));
    }
  }
}

BOOST_AUTO_TEST_CASE(keys_are_joined_and_never_lost) {
  for (const char* file : {"x.npz", "x.safetensors"}) {
    use(file);
    BOOST_TEST(json("save(path, dict(layers=(dict(w=[1]), [2, 3]), size=(4, 5))); load(path)") ==
               R"({"layers.0.w": [1], "layers.1": [2, 3], "size": [4, 5]})");
    session.eval(R"(d = dict(); for k in ("", "a", "a.npy", "é/\"\\\n") { d[k] = 1 })");
    BOOST_TEST(json("save(path, d); load(path)") == json("d"));
    BOOST_TEST(json("save(path, dict()); load(path)") == "{}");
    fails(R"(d = dict(a=dict(b=1)); d["a.b"] = 2; save(path, d))", "\"a.b\": two entries", Kind::value);
    fails("save(path, dict(a=dict()))", "empty dict", Kind::value);
    fails("save(path, dict(a='text'))", "strings", Kind::type);
    fails("save(path, [1])", "dict", Kind::type);
    fails("t = ([1],); for i in range(99) { t = (t, t) }; save(path, dict(t=t))", "memory", Kind::limit);
    BOOST_TEST(json("load(path)") == "{}");
  }
  fails("save(path, dict(__metadata__=1))", "reserves", Kind::value);
  BOOST_TEST(folder.entry_count() == 2);
}

BOOST_AUTO_TEST_CASE(a_large_file_is_held_once_and_outlives_its_path) {
  for (const char* file : {"x.npz", "x.safetensors"}) {
    use(file);
    session.eval("d = None; save(path, dict(x=arange(1_500_000)))");
    BOOST_TEST(json("d = load(path); save(path, dict(x=0)); d.x[-1]") == "1499999");
  }
}

BOOST_AUTO_TEST_CASE(npz_from_numpy_and_its_faults) {
  write("x.npz", deflated_npz);
  BOOST_TEST(json("load(path)") == R"({"w": [1, 2, 3]})");
  for (std::size_t size = 1; size < deflated_npz.size(); size += 7) {
    load_fails("x.npz", deflated_npz.substr(0, size), "cut short");
  }
  load_fails("x.npz", replaced(deflated_npz, "\x2a\xe3\x8e\xb1", "0000"), "CRC");
  load_fails("x.npz", replaced(deflated_npz, "\x83\0\0\0\5"s, "\x83\0\0\1\5"s), "more than the 71 stored");
  load_fails("x.npz", replaced(deflated_npz, "\x47\0\0\0\x83"s, "\x47\1\0\0\x83"s), "pass the end");
  session.eval("save(path, dict(first=[1], other=[2]))");
  const std::string stored = folder.read("x.npz");
  load_fails("x.npz", replaced(stored, "other", "first"), "\"first\" twice");
  load_fails("x.npz", replaced(stored, "<i8", "|O8"), "pickled");
  load_fails("x.npz", replaced(stored, "(1,)", "(9,)"), "entry \"first\": it is cut short");
}

BOOST_AUTO_TEST_CASE(what_cannot_fit_is_refused_before_it_is_read) {
  for (const char* file : {"x.npz", "x.safetensors", "x.png"}) {
    use(file);
    Session roomy;
    const Value value = roomy.eval(name == "x.png" ? "zeros((1000, 300), uint8)" : "dict(x=zeros(50_000))");
    roomy.save(folder / name, value);
    BOOST_CHECK_EXCEPTION(Session({.max_memory = 200'000}).load(folder / name), Error,
                          [](const Error& error) { return error.kind() == Kind::limit; });
    std::stop_source stop;
    stop.request_stop();
    BOOST_CHECK_THROW(roomy.load(folder / name, stop.get_token()), Cancelled);
    BOOST_CHECK_THROW(roomy.save(folder / name, value, stop.get_token()), Cancelled);
  }
}

BOOST_AUTO_TEST_CASE(safetensors_layout_and_faults) {
  use("x.safetensors");
  session.eval("save(path, dict(a=uint8([7]), b=bfloat16(1)))");
  std::string header = "{" + record("a", "U8", "[1]", 2, 3) + "," + record("b", "BF16", "[]", 0, 2) + "}";
  header.resize(112, ' ');
  BOOST_TEST(folder.read(name) == safetensors_file(header, "\x80\x3f\7"));
  const std::string pair = record("a", "U8", "[2]", 0, 2);
  write(name, safetensors_file(R"({"__metadata__":{"dtype":"x"},)" + pair + "}", "\1\2"));
  BOOST_TEST(json("load(path)") == R"({"a": [1, 2]})");

  const auto refuses = [&](const std::string& members, std::string_view cause) {
    load_fails("x.safetensors", safetensors_file("{" + members + "}", "\1\2"), cause);
  };
  refuses(pair + "," + pair, "\"a\" twice");
  refuses(pair + "," + record("b", "U8", "[1]", 1, 2), "overlaps");
  refuses(record("a", "U8", "[1]", 1, 2), "gap");
  refuses(record("a", "U8", "[1]", 0, 1), "but 2 follow");
  refuses(record("a", "U8", "[3]", 0, 2), "takes 3 bytes");
  refuses(record("a", "U8", "[999999999]", 0, 999'999'999), "cut short");
  refuses(record("a", "U8", "[4294967296,4294967296]", 0, 0), "impossible shape");
  refuses(record("a", "U8", "[-2]", 0, 2), "invalid shape");
  refuses(record("a", "F8_E4M3", "[2]", 0, 2), "F8_E4M3");
  refuses(R"("a":{})", "needs a dtype");
  refuses(pair + "}", "not valid JSON");
  load_fails("x.safetensors", safetensors_file(header, "").substr(0, 50), "cut short");
  load_fails("x.safetensors", "version https://git-lfs", "not a .safetensors file");
}

BOOST_AUTO_TEST_CASE(raw_offsets_and_faults) {
  write("x.bin", "\xff\1\0\2\1\7"s);
  BOOST_TEST(json("load_raw(path, uint16, 2, offset=1)") == "[1, 258]");
  BOOST_TEST(json("load_raw(path, bool, (), 3)") == "true");
  fails("load_raw(path, int32, (1000000, 1000000))", "but 6 follow");
  fails("load_raw(path, int32, -1)", "do not fill");
  fails("load_raw(path, int32, 0, offset=7)", "past its end");
}

BOOST_AUTO_TEST_CASE(png_forms_and_faults) {
  write("x.png", interlaced_palette_png);
  BOOST_TEST(json("x = load(path); (x[0, :2], x[..., 3])") ==
             "[[[1, 2, 3, 0], [4, 5, 6, 255]], [[0, 255, 0], [255, 255, 0]]]");
  write("x.png", two_bit_grey_png);
  BOOST_TEST(json("load(path)") == "[[0, 85, 170, 255]]");
  write("x.png", deep_grey_alpha_png);
  BOOST_TEST(json("load(path)") == "[[[258, 1]]]");
  BOOST_CHECK_NO_THROW(session.eval(R"(
    for dtype in (uint8, uint16) { for channels in ((), (2,), (3,), (4,)) {
      x = dtype(arange(24) * 10).reshape(2, 3, 4)
      x = if len(channels) { x[..., :channels[0]] } else { x[..., 0] }
      save(path, x); assert(repr(load(path)) == repr(x), "another image")
    } })"));
  fails("save(path, ones((2, 2)))", "uint8 or uint16", Kind::type);
  fails("save(path, ones((2, 2, 5), uint8))", "(2, 2, 5)", Kind::shape);
  fails("save(path, ones((1, 1000001), uint8))", "1000001 by 1 pixels", Kind::limit);
  for (std::size_t size = 8; size < two_bit_grey_png.size(); ++size) {
    load_fails("x.png", two_bit_grey_png.substr(0, size), "cut short");
  }
  load_fails("x.png", replaced(interlaced_palette_png, "\1\2\3", "\1\2\4"), "CRC");
  load_fails("x.png", "GIF89a..", "signature");
}

BOOST_AUTO_TEST_CASE(columns_in_many_dialects) {
  for (const char* text : {
           "n,x,city\n1,0.5,Oslo\n2,-7,New York",
           "\ufeffn;x;city\r\n1;0,5;Oslo\r\n2;-7;New York\r\n;;\r\n",
           "n\tx\tcity\r1\t.5\tOslo\r\r2\t-7\tNew York\r",
           "n  x  city\n1  0,5  Oslo  # first\n2  -7  \"New York\"\n",
           "\"n\",\"x\",\"city\"\n\"1\",\"0,5\",\"Oslo\"\n\"\",\"\",\"\"\n\"2\",\"-7\",\"New York\"\n",
           "n, x, city\n1, 5e-1, Oslo,\n#3,4\n+2, \u22127, New York ,\n",
           "Trial 12, 2024\nBy:,me,\n\nn,x,city,\n1,0.5,Oslo,\n2,-7,New York,\n",
           "sep=;\nn;x;city\n1;0.5;Oslo\n2;-7;New York\n",
           "# n,x,city\n1,0.5,Oslo\n2,-7,New York\n",
       }) {
    BOOST_TEST(table(text) == "{'n': [1, 2], 'x': [0.5, -7.0], 'city': ['Oslo', 'New York']}", text);
  }
  BOOST_TEST(table("full name\nAnn Lee\nJo Smith\n") == "{'full name': ['Ann Lee', 'Jo Smith']}");
  BOOST_TEST(table("l, m;t, s\n1,5;2,5\n") == "{'l, m': [1.5], 't, s': [2.5]}");
  BOOST_TEST(table("a|b\n1|x,y\n", "delimiter='|'") == "{'a': [1], 'b': ['x,y']}");
}

BOOST_AUTO_TEST_CASE(columns_keep_what_their_cells_say) {
  BOOST_TEST(table("id,zip\n9007199254740993,007\n-1,10\n") ==
             "{'id': [9007199254740993, -1], 'zip': [7, 10]}");
  BOOST_TEST(table("Time:,Value\n1,2\n3,4\n") == "{'Time:': [1, 3], 'Value': [2, 4]}");
  BOOST_TEST(table("name,score\r\r\nAnn,absent\r\r\nBob,3\r\r\nCy,4\r\r\n") ==
             "{'name': ['Ann', 'Bob', 'Cy'], 'score': ['absent', '3', '4']}");
  BOOST_CHECK_THROW(table("name,score\n\nAnn,absent\nBob,3\nCy,4\n"), Error);
  BOOST_TEST(table("a,b\n9007199254740993,9223372036854775808\nNA,1\n") ==
             "{'a': ['9007199254740993', 'NA'], 'b': ['9223372036854775808', '1']}");
  BOOST_TEST(table("a,b\n1,x\n,NA\nNA,\n") == "{'a': [1.0, 'nan', 'nan'], 'b': ['x', 'NA', '']}");
  BOOST_TEST(table("a,b\n1,Flat #5\n2, #fff\n3,\"x,\n\"\"y\"\"\"\n") ==
             R"({'a': [1, 2, 3], 'b': ['Flat #5', '#fff', 'x,\n\'y\'']})");
  BOOST_TEST(table("v;x\n1.2;0,5\nbeta;1,5\n") == "{'v': ['1.2', 'beta'], 'x': [0.5, 1.5]}");
  BOOST_TEST(table("a;b\n1.200,5;1 200\n", "decimal=','") == "{'a': [1200.5], 'b': [1200]}");
  std::string text = "label,id,x\n";
  for (int row = 0; row < 3000; ++row) {
    text += "1.50,1,2\n";
  }
  write("x.csv", text + "last,9007199254740993,2.5\n");
  BOOST_TEST(json("map(c -> (c[0], c[-1]), values(load_table(path)))") ==
             R"([["1.50", "last"], [1, 9007199254740993], [2.0, 2.5]])");
  const core::Entries columns = core::load_columns(
      folder / name, {}, *core::Allocator::for_host(std::make_shared<core::MemoryBudget>()), {});
  const auto labels = columns.front().strings->items();
  BOOST_TEST(labels[0].as<core::StringPtr>() == labels[2999].as<core::StringPtr>());
}

BOOST_AUTO_TEST_CASE(a_table_of_several_parts_reads_as_one) {
  const auto repeated = [](std::string_view line) {
    std::string text;
    for (int row = 0; row < 30'000; ++row) {
      text.append(line).append(40, ' ') += '\n';
    }
    return text;
  };
  write("x.csv", "a;b\n" + repeated("1;2") + "\n# gap\n" + repeated("3;4,5"));
  BOOST_TEST(json("x = load(path); (len(x), x.sum(0))") == "[60000, [120000.0, 195000.0]]");
  BOOST_TEST(json("d = load_table(path); (len(d.a), d.a.sum(), d.b.sum())") == "[60000, 120000, 195000.0]");
  write("x.csv", "a;b\n" + repeated("1;2.5") + repeated("1;2") + repeated("3;4,5"));
  fails("load(path)", "line 60002, cell 2");
  fails("load_table(path)", "line 60002, cell 2");
  write("x.csv", "a,b\n1,x\n2,\"" + repeated("1,x") + "\"\n3,y\n");
  BOOST_TEST(json("load_table(path).a") == "[1, 2, 3]");
  write("x.csv", "a,b\n" + repeated("1,x") + "\n" + repeated("z,y"));
  BOOST_TEST(json("map(c -> c[29999:30001], values(load_table(path)))") == R"([["1", "z"], ["x", "y"]])");
}

BOOST_AUTO_TEST_CASE(headers_that_are_odd_or_absent) {
  BOOST_TEST(table("a,b\n") == "{'a': [], 'b': []}");
  BOOST_TEST(table("5.1,3,a\n4.9,2,b\n") ==
             "{'column1': [5.1, 4.9], 'column2': [3, 2], 'column3': ['a', 'b']}");
  BOOST_TEST(table(",0,1\n0,5,6\n") == "{'column1': [0], '0': [5], '1': [6]}");
  BOOST_TEST(table("\"a\" \"b\"\n\"r\" 1 2\n") == "{'column1': ['r'], 'a': [1], 'b': [2]}");
  BOOST_TEST(table("id,2023\n1,5\n") == "{'id': [1], '2023': [5]}");
  table_fails("land,2023,2024\nFR,1,2\n", "skiprows=0");
  BOOST_TEST(table("land,2023,2024\nFR,1,2\n", "skiprows=0") == "{'land': ['FR'], '2023': [1], '2024': [2]}");
  table_fails("a,b,a\n1,2,3\n", "line 1 names both column 1 and column 3");
  table_fails("t,x\ns,m\n1,2\n", "line 2 holds text above numbers");
}

BOOST_AUTO_TEST_CASE(column_faults_name_their_line) {
  table_fails("", "no rows");
  table_fails("a,b\n\"x\ny\",2\n3\n", "line 4 has 1 cell");
  table_fails("a,b\n1,2,3\n", "line 2 has 3 cells");
  table_fails("t\n1,5\n2,25\n", "decimal=");
  table_fails("a,b\n0.5,x\n\"1,200\",y\n", "line 3, cell 1");
  table_fails("a\tb\n1,200\tx\n", "\"1,200\" on line 2");
  table_fails("a,b\n1,2\na,b\n3,4\n", "line 3 repeats the header");
  table_fails("colour,n\nred,1\n#00ff00,2\n", "line 3 may be a comment");
  table_fails("a,b\n1,\"cut", "line 2 opens a quote");
  table_fails("a,b\n1,M\xe4rz\n", "line 2 holds");
}

BOOST_AUTO_TEST_CASE(a_dict_is_written_with_a_header_and_its_text_stays_text) {
  use("x.csv");
  session.eval(
      R"(d = dict(n=[1, -2, 3], x=[2.0, nan, 1e30]); d["@s"] = ("=1+1", "007", "a\"b"); save(path, d))");
  BOOST_TEST(folder.read(name) == "n,x,\"'@s\"\n1,2.0,\"'=1+1\"\n-2,nan,\"'007\"\n3,1e+30,\"a\"\"b\"\n");
  fails("save(path, dict(a=[1], b=[1, 2]))", "one length", Kind::shape);
  fails("save(path, dict(a=[[1]]))", "one axis", Kind::shape);
  fails("save(path, dict(a=('x', 1)))", "mixes", Kind::type);
}

BOOST_AUTO_TEST_CASE(any_table_of_strings_loads_back_the_same) {
  constexpr auto pieces = std::to_array({"1", "0", " ", ",", ";", "\t", "\"", "'", "\n", "\r", "#", "=", "-",
                                         "a", "NA", ".", ":", "é", "\ufeff"});
  std::mt19937 random(1);
  const auto random_texts = [&](std::size_t count, std::size_t shortest) {
    std::vector<std::string> texts(count);
    for (std::string& text : texts) {
      for (std::size_t length = shortest + random() % 3; length > 0; --length) {
        text += pieces.at(random() % pieces.size());
      }
    }
    return texts;
  };
  for (std::size_t trial = 0; trial < 600; ++trial) {
    use(std::array{"x.csv", "x.tsv", "x.txt"}.at(trial % 3));
    const std::size_t rows = 1 + random() % 3;
    session.eval("d = dict()");
    for (const std::string& key : random_texts(1 + random() % 3, 1)) {
      session.set("key", key);
      session.set("column", random_texts(rows, 0));
      session.eval(random() % 4 == 0 ? "d[key] = arange(len(column))" : "d[key] = column");
    }
    BOOST_TEST(json("save(path, d); load_table(path)") == json("d"));
  }
}

BOOST_AUTO_TEST_CASE(random_text_gives_columns_or_a_file_error) {
  constexpr std::string_view alphabet = "012,,;\t \n\n\r\"\"#.:ab";
  std::mt19937 random(2);
  for (int trial = 0; trial < 2000; ++trial) {
    std::string text(random() % 24, ' ');
    std::ranges::generate(text, [&] { return alphabet[random() % alphabet.size()]; });
    try {
      table(text);
    } catch (const Error& error) {
      BOOST_TEST((error.kind() == Kind::file), text);
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ricci
