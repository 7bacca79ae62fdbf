#include <boost/test/unit_test.hpp>
#include <fstream>

#include "tests/repl/program.hpp"

namespace ricci::test {
namespace {

constexpr const char* control_c = "\3";
constexpr const char* control_d = "\4";
constexpr const char* endless_loop = "while True {}";
constexpr const char* endless_kernel = "x = arange(3e6); print(sum(sin(x[:, None] * x)))";

BOOST_FIXTURE_TEST_SUITE(program, Program)

BOOST_AUTO_TEST_CASE(an_expression_prints_its_last_value) {
  BOOST_TEST(printed({"-e", "1 + 1"}) == "2\n");
  BOOST_TEST(printed({"-e", "-3^2"}) == "-9\n");
  BOOST_TEST(printed({"-e", "print(1); 'a'"}) == "1\na\n");
  BOOST_TEST(printed({"-e", "None"}) == "");
  BOOST_TEST(printed({"-e", ""}) == "");
}

BOOST_AUTO_TEST_CASE(a_signed_last_line_is_wrong_only_if_its_value_is_unused) {
  folder.write("main.ric", "total = 1\n- 2\n");
  refuses({"main.ric"}, 1, "main.ric:2:1: error");
  refuses({"--check", "main.ric"}, 1, "main.ric:2:1: error");
  BOOST_TEST(printed({"--json", "main.ric"}) == "-2\n");
}

BOOST_AUTO_TEST_CASE(the_device_is_checked_before_anything_runs) {
  BOOST_TEST(printed({"--device", "CPU", "-e", "ones(2).device"}) == "cpu\n");
  refuses({"--device", "gpu", "-e", "print(1)"}, 2, "cpu, cuda or cuda:N");
  BOOST_TEST(run({"--device", "cuda:200", "-e", "print(1)"}) == 1);
  BOOST_TEST(output() == "");
}

BOOST_AUTO_TEST_CASE(the_jit_is_loaded_only_if_it_is_asked_for_or_repaid) {
  const auto loads_it = [&](const std::string& mode, const std::string& source) {
    Process({"--jit", mode, "-e", source}, folder.path(), {}, {"LD_DEBUG=libs"}).wait();
    return errors().find("libricci-jit") != std::string::npos;
  };
  const std::string hot =
      "x = realize(rand(100_000)); t = clock(); while clock() < t + 0.5 { x = x * x + 0.1 }";
  BOOST_TEST(loads_it("always", "1"));
  BOOST_TEST(loads_it("auto", hot));
  BOOST_TEST(!loads_it("auto", "sum(arange(1e5)^2)"));
  BOOST_TEST(!loads_it("off", hot));
  refuses({"--jit", "sometimes", "-e", "1"}, 2, "always");
}

BOOST_AUTO_TEST_CASE(a_script_prints_only_what_it_prints) {
  folder.write("code/lib.ric", "twice(x) = 2 * x");
  folder.write("code/main.ric", "import 'lib.ric'\nprint(twice(4))\n5");
  BOOST_TEST(printed({"code/main.ric"}) == "8\n");
  refuses({"absent.ric"}, 1, "absent.ric");
}

BOOST_AUTO_TEST_CASE(words_after_the_program_are_its_arguments) {
  folder.write("main.ric", "print(args)");
  BOOST_TEST(printed({"main.ric"}) == "()\n");
  BOOST_TEST(printed({"main.ric", "--help", "-e", "", "--", "[a,b]"}) ==
             "('--help', '-e', '', '--', '[a,b]')\n");
  BOOST_TEST(printed({"-e", "args", "-5", "--json"}) == "('-5', '--json')\n");
  BOOST_TEST(printed({"-e", "args", "--", "--json"}) == "('--json',)\n");
  BOOST_TEST(printed({"-", "a"}, {.input = "main.ric"}) == "('a',)\n");
}

BOOST_AUTO_TEST_CASE(standard_input_is_a_script) {
  folder.write("main.ric", "print(1)\nunknown_thing");
  refuses({}, 1, "<stdin>:2:1: error: ", {.input = "main.ric"});
  refuses({}, 3, "64 MiB", {.input = "/dev/zero"});
  BOOST_TEST(printed({}) == "");
}

BOOST_AUTO_TEST_CASE(inputs_and_outputs_work_in_the_sandbox) {
  folder.write("in.csv", "1,2\n3,4\n");
  BOOST_TEST(printed({"--sandbox", "-i", "A=in.csv", "-D", "k=[1,10]", "-D", "B=A*k", "-e", "B", "-o",
                      "out.csv"}) == "");
  BOOST_TEST(folder.read("out.csv") == "1,20\n3,40\n");
  BOOST_TEST(run({"--sandbox", "-e", "load('in.csv')"}) == 1);
  refuses({"-D", "k=1 +* 2", "-e", "k"}, 1, "<-D k>:1:");
  refuses({"-i", "A=absent.npy", "-e", "A"}, 1, "absent.npy");
}

BOOST_AUTO_TEST_CASE(a_slip_in_the_outputs_name_is_found_before_the_run) {
  refuses({"-e", "error('ran')", "-o", "x.nyp"}, 1, "no known format");
  refuses({"-e", "error('ran')", "-o", "absent/x.npy"}, 1, "no such file or directory");
  folder.write("folder.npy/note", "");
  refuses({"-e", "error('ran')", "-o", "folder.npy"}, 1, "is a directory");
  refuses({"-e", "error('ran')", "-o", "x.npy"}, 1, "error: ran");
}

BOOST_AUTO_TEST_CASE(a_dict_goes_out_and_comes_in_as_variables) {
  for (const char* file : {"p.npz", "lr=0.1/p.SafeTensors"}) {
    folder.write("lr=0.1/note", "");
    const std::string path = std::string("./") + file;
    BOOST_TEST(printed({"-e", "dict(k=2, layer=dict(w=[1, 3]))", "-o", path}) == "");
    BOOST_TEST(printed({"--sandbox", "--json", "-i", path, "-e", "k * layer.w"}) == "[2, 6]\n");
    BOOST_TEST(printed({"--check", "-i", path, "-e", "k * layer.w"}) == "");
  }
  BOOST_TEST(printed({"-i", "p=p.npz", "-e", "keys(p)"}) == "('k', 'layer.w')\n");
  BOOST_TEST(printed({"-e", "d = dict(); d['a-b'] = 1; d", "-o", "odd.npz"}) == "");
  refuses({"-i", "odd.npz", "-e", "1"}, 1, "'a-b' is not a valid name");
  BOOST_TEST(printed({"-e", "d = dict(a=1); d['a.b'] = 1; d", "-o", "odd.npz"}) == "");
  refuses({"-i", "odd.npz", "-e", "1"}, 1, "both a tensor and a dict");
}

BOOST_AUTO_TEST_CASE(json_holds_the_value_or_the_error) {
  const auto compact = [](std::string text) {
    std::erase(text, ' ');
    return text;
  };
  BOOST_TEST(compact(printed({"--json", "-e", "[1, 2]"})) == "[1,2]\n");
  BOOST_TEST(run({"--json", "-e", "\nerror('a\"b')"}) == 1);
  check_holds(compact(output()), R"({"kind":"value","message":"a\"b","file":"<expr>","line":2,"column":)");
  BOOST_TEST(errors() == "");
  BOOST_TEST(run({"--json", "absent.ric"}) == 1);
  check_holds(compact(output()), R"("file":null,"line":null,"column":null,)");
}

BOOST_AUTO_TEST_CASE(check_runs_nothing) {
  BOOST_TEST(printed({"--check", "-i", "A=absent.npy", "-D", "k=print(1)", "-e", "print(A, k, args)"}) == "");
  refuses({"--check", "-e", "if False { unknown_thing }"}, 1, "unknown_thing");
}

BOOST_AUTO_TEST_CASE(wrong_usage_is_status_2) {
  for (const Words& words : std::vector<Words>{{"--threads", "0"},
                                               {"--threads", "1.5"},
                                               {"--threads", "-1"},
                                               {"--timeout", "-1"},
                                               {"--timeout", "nan"},
                                               {"--timeout", "0"},
                                               {"--max-memory", "12X"},
                                               {"--max-memory", "-1G"},
                                               {"--max-memory", "G"},
                                               {"-D", "x"},
                                               {"-D", "1x=2"},
                                               {"--frobnicate"},
                                               {"-e"},
                                               {"-e", "1", "-e", "2"},
                                               {"--check", "-o", "x.npy"}}) {
    refuses(words, 2, words.front());
  }
  refuses({"-i", "x.npy"}, 2, "NAME=FILE");
  check_holds(printed({"--help"}), "--max-memory SIZE");
  check_holds(printed({"--version"}), "ricci ");
}

BOOST_AUTO_TEST_CASE(limits_are_status_3) {
  refuses({"--max-memory", "1.5mib", "-e", "realize(sin(arange(1e7)))"}, 3, "1.5 MiB");
  for (const char* source : {endless_loop, endless_kernel}) {
    refuses({"--timeout", "0.2", "-e", source}, 3, "time limit of 0.2 s");
  }
  BOOST_TEST(printed({"--timeout", "1e300", "--max-memory", "2G", "--threads", "3", "-e", "1"}) == "1\n");
}

BOOST_AUTO_TEST_CASE(control_c_is_status_130) {
  for (const std::string source : {endless_loop, endless_kernel}) {
    folder.write("stdout", "");
    Process process({"-e", "print('ready'); " + source}, folder.path(), {});
    wait_until([&] { return output() == "ready\n"; }, "the program to start");
    process.interrupt();
    BOOST_TEST(process.wait() == 130);
    check_holds(errors(), "error: interrupted");
  }
}

BOOST_AUTO_TEST_CASE(a_silent_or_full_pipe_does_not_outlast_the_time_limit) {
  make_pipe("pipe");
  const std::fstream both_ends(folder / "pipe");
  refuses({"--timeout", "0.1"}, 3, "time limit", {.input = "pipe"});
  refuses({"--timeout", "0.1", "pipe"}, 3, "time limit");
  refuses({"--timeout", "0.1", "-e", "while True { print('a line of text') }"}, 3, "time limit",
          {.output = "pipe"});
}

BOOST_AUTO_TEST_CASE(a_closed_pipe_ends_the_program_quietly) {
  make_pipe("pipe");
  Process process({"-e", "while True { print(1) }"}, folder.path(), {.output = "pipe"});
  BOOST_TEST(std::ifstream(folder / "pipe").get() == '1');
  BOOST_TEST(process.wait() == -SIGPIPE);
  BOOST_TEST(errors() == "");
}

BOOST_AUTO_TEST_CASE(a_failed_write_is_an_error) {
  refuses({"-e", "1"}, 1, "standard output", {.output = "/dev/full"});
  refuses({"-e", "print(1); None"}, 1, "standard output", {.output = "/dev/full"});
  refuses({"--json", "-e", "1"}, 1, "standard output", {.output = "/dev/full"});
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(examples, Program)

BOOST_AUTO_TEST_CASE(mandelbrot_draws_the_set) {
  const std::string picture = printed({RICCI_EXAMPLES "/mandelbrot.ric"});
  constexpr std::size_t width = 78;
  BOOST_REQUIRE_EQUAL(picture.size(), 25 * (width + 1));
  const auto row = [&](std::size_t number) { return picture.substr(number * (width + 1), width); };
  BOOST_TEST(row(0) == std::string(width, ' '));
  // On the real axis the set runs from -2 to 1/4.
  BOOST_TEST(row(12).starts_with("   " + std::string(62, '@') + "*"));
  BOOST_TEST(row(5) == row(19));
}

BOOST_AUTO_TEST_CASE(regression_finds_the_cubic) {
  BOOST_TEST(printed({RICCI_EXAMPLES "/regression.ric"}) ==
             "coefficients [ 1.000, -2.000,  0.000,  0.500]\nresidual 0.0071\n");
}

BOOST_AUTO_TEST_CASE(clusters_finds_two_groups_along_a_line) {
  folder.write("points.csv", "x,kind,y\n0,low,0\n1,low,2\n10,high,20\n2,low,4\n11,high,22\n");
  BOOST_TEST(printed({RICCI_EXAMPLES "/clusters.ric", "points.csv", "kind"}) ==
             "variance along each principal component: [1.000, 0.000]\n"
             "high: 2 of 2 in one cluster\nlow: 3 of 3 in one cluster\n");
}

BOOST_AUTO_TEST_CASE(shortest_paths_takes_names_and_the_shorter_of_two_edges) {
  folder.write("roads.csv", "from,to,km\nA,B,4\nB,C,1\nC,A,9\nC,D,2\nB,A,3\n");
  BOOST_TEST(printed({RICCI_EXAMPLES "/shortest_paths.ric", "roads.csv", "all.csv"}) ==
             "4 nodes, 5 edges, 0 pairs with no path\nfarthest apart: A and D, at 6.0\nmost central: B\n");
  BOOST_TEST(printed({"--json", "-e", "load('all.csv')[0]"}) == "[0.0, 3.0, 4.0, 6.0]\n");
}

BOOST_AUTO_TEST_CASE(viterbi_finds_the_loaded_die) {
  // From a list of all 4,096 paths.
  BOOST_TEST(printed({RICCI_EXAMPLES "/viterbi.ric", "123451666666"}) ==
             "123451666666\nFFFFFFLLLLLL\nlog-probability -19.3816, of all paths -17.9657\n");
}

BOOST_AUTO_TEST_CASE(gpt2_decodes_a_tiny_model_alike_with_and_without_its_cache) {
  folder.write("tiny.ric", R"(
      seed(1)
      fn layer(*shape) { dict(weight=float32(randn(shape) / sqrt(shape[0])), bias=float32(randn(shape[-1]) / 9)) }
      norm() = dict(weight=ones(128, float32), bias=zeros(128, float32))
      block() = dict(ln_1=norm(), ln_2=norm(), attn=dict(c_attn=layer(128, 384), c_proj=layer(128, 128)),
                     mlp=dict(c_fc=layer(128, 512), c_proj=layer(512, 128)))
      table(rows, scale) = dict(weight=float32(randn((rows, 128)) * scale))
      save("tiny.safetensors", dict(transformer=dict(wte=table(50, 1), wpe=table(12, 9), h=(block(), block()), ln_f=norm())))
      import ")" RICCI_EXAMPLES R"(/gpt2.ric"
      model = load_model("tiny.safetensors")
      tokens = (3, 1, 4)
      for turn in range(6) { tokens += (int(argmax(logits(model, states(model, array(tokens))[0][-1]))),) }
      early, late = states(model, [3, 1])[0], states(model, [3, 1, 4])[0]
      assert(allclose(early, late[:2], atol=1e-4) and len(unique(tokens[3:])) > 1)
      print(*tokens[3:]))");
  const std::string expected = printed({"tiny.ric"});
  const std::string script = RICCI_EXAMPLES "/gpt2.ric";
  BOOST_TEST(printed({script, "tiny.safetensors", "6", "3", "1", "4"}) == expected);
  refuses({script, "tiny.safetensors", "20", "3"}, 1, "12 tokens at most");
}

BOOST_AUTO_TEST_CASE(heat_decays_at_the_exact_rate) {
  // exp(-5 pi^2 * 2000 / (5 * 128^2)) is 0.29976.
  BOOST_TEST(printed({RICCI_EXAMPLES "/heat.ric"}) == "peak 0.2997, exactly 0.2998, largest error 5e-05\n");
}

BOOST_AUTO_TEST_CASE(nbody_keeps_energy_and_momentum) {
  BOOST_TEST(printed({RICCI_EXAMPLES "/nbody.ric"}) ==
             "energy -0.13813, then -0.13813\nmomentum kept: True\n");
}

BOOST_AUTO_TEST_CASE(posterize_masks_the_colours_and_keeps_the_alpha) {
  BOOST_TEST(printed({"-e", "uint8([[[255, 100, 63, 77]]])", "-o", "in.png"}).empty());
  BOOST_TEST(printed({RICCI_EXAMPLES "/posterize.ric", "in.png", "out.png", "2"}).empty());
  BOOST_TEST(printed({"-e", "load('out.png')"}) == "[[[192,  64,   0,  77]]] uint8 (1, 1, 4)\n");
}

BOOST_AUTO_TEST_CASE(nearest_labels_rows_without_storing_their_differences) {
  // A row's label is its number, and every tenth test row lies nearer to the next training row.
  const auto table = [](bool shifted) {
    std::string text;
    for (int row = 0; row < 300; ++row) {
      const int nearer = row % 10 == 0 ? 3 : 1;
      for (int column = 0; column < 64; ++column) {
        text += std::to_string(4 * row + column + (shifted ? nearer : 0)) + ',';
      }
      text += std::to_string(row) + '\n';
    }
    return text;
  };
  folder.write("train.csv", table(false));
  folder.write("test.csv", table(true));
  const std::string script = RICCI_EXAMPLES "/nearest.ric";
  BOOST_TEST(printed({"--max-memory", "8M", script, "train.csv", "test.csv"}) == "270 of 300 right\n");
  refuses({script}, 1, "usage: nearest.ric");
}

BOOST_AUTO_TEST_CASE(network_learns_a_rule_that_no_line_can) {
  // The label says whether two coordinates lie in the same half, and the test rows lie between the training
  // rows.
  const auto table = [](int first) {
    std::string text;
    for (int x = first; x <= 16; x += 2) {
      for (int y = first; y <= 16; y += 2) {
        if (std::abs(x - 8) > 1 && std::abs(y - 8) > 1) {
          text += std::to_string(x) + ',' + std::to_string(y) + ((x < 8) == (y < 8) ? ",1\n" : ",0\n");
        }
      }
    }
    return text;
  };
  folder.write("train.csv", table(0));
  folder.write("test.csv", table(1));
  const std::string script = RICCI_EXAMPLES "/network.ric";
  check_holds(printed({"--max-memory", "8M", script, "train.csv", "test.csv"}), "\n36 of 36 right: 100.0%\n");
  refuses({script}, 1, "usage: network.ric");
}

BOOST_AUTO_TEST_CASE(curve_fit_gives_the_estimates_and_errors_of_scipy) {
  BOOST_TEST(printed({RICCI_EXAMPLES "/curve_fit.ric"}) ==
             "amplitude 2.482 ± 0.018, truly 2.5\ndecay 0.294 ± 0.003, truly 0.3\n"
             "frequency 4.001 ± 0.003, truly 4.0\nphase 0.499 ± 0.007, truly 0.5\nnoise 0.049\n");
}

BOOST_AUTO_TEST_CASE(pendulum_follows_the_textbook_equations_and_keeps_its_energy) {
  // SciPy's DOP853 takes those equations to 1.188196 and -11.350610.
  BOOST_TEST(printed({RICCI_EXAMPLES "/pendulum.ric"}) ==
             "angles after 3 s: [  1.188, -11.351]\nenergy 4.26847, then 4.26847\n");
}

BOOST_AUTO_TEST_CASE(christoffel_finds_the_symbols_and_curvature_of_a_sphere) {
  const std::string text =
      printed({"-e", "import '" RICCI_EXAMPLES "/christoffel.ric'\n"
                     "known = [[[0, 0], [0, -sin(1) * cos(1)]], [[0, cot(1)], [cot(1), 0]]]\n"
                     "allclose(subs(Γ, θ=1), known)"});
  check_holds(text, "metric: [[r^2, 0], [0, r^2 * sin(θ)^2]]\n");
  check_holds(text, "scalar curvature: 2 / r^2\nTrue\n");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ricci::test
