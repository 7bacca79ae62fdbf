#include "repl/options.hpp"

#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "repl/option_values.hpp"
#include "ricci/session.hpp"

namespace ricci::repl {
namespace {

class HelpFormatter final : public CLI::Formatter {
 public:
  std::string make_usage(const CLI::App* /*app*/, std::string /*name*/) const override {
    return R"(
Usage: ricci [OPTIONS]                      a prompt, or the script on standard input
       ricci [OPTIONS] FILE [ARG ...]       run a script
       ricci [OPTIONS] -e SOURCE [ARG ...]  run SOURCE and print its last value
)";
  }
};

template <class Take>
CLI::Option* add_valued(CLI::App& app, const char* name, const char* meaning, const char* help, Take take) {
  const auto take_each = [take](const CLI::results_t& values) {
    std::ranges::for_each(values, take);
    return true;
  };
  return app.add_option(name, CLI::callback_t(take_each), help)->type_name(meaning);
}

void declare_options(CLI::App& app, Options& options) {
  using Text = const std::string&;
  app.set_help_flag("-h,--help", "Print this help");
  app.set_version_flag("--version", fmt::format("ricci {}", version()), "Print the version");
  add_valued(app, "-e", "SOURCE", "Run SOURCE and print its last value",
             [&](Text text) { options.source = text; });
  add_valued(app, "-i", "[NAME=]FILE",
             "Bind NAME to load(FILE), or each entry of an .npz or .safetensors; may be repeated",
             [&](Text text) { options.inputs.push_back(parse_input(text)); })
      ->take_all();
  add_valued(app, "-D", "NAME=EXPR", "Bind NAME to a value; may be repeated", [&](Text text) {
    options.definitions.push_back(parse_binding("-D", "EXPR", text));
  })->take_all();
  CLI::Option* output = add_valued(app, "-o", "FILE", "Save the last value instead of printing it",
                                   [&](Text text) { options.output = text; });
  app.add_flag("--json", options.json, "Print the last value, or the error, as JSON");
  app.add_flag("--check", options.check, "Parse and resolve names, but run nothing")->excludes(output);
  add_valued(app, "--device", "cpu|cuda[:N]", "Where new tensors are made (default: cpu)",
             [&](Text text) { options.device = text; });
  app.add_flag("--tf32", options.tf32, "Let float32 products on a GPU use TensorFloat-32");
  add_valued(app, "--threads", "N", "Threads for kernels (default: one on each core)",
             [&](Text text) { options.threads = parse_threads(text); });
  add_valued(app, "--jit", "auto|off|always", "When kernels are compiled (default: auto, once they are hot)",
             [&](Text text) { options.jit = parse_jit(text); });
  add_valued(app, "--timeout", "SECONDS", "Stop after this long",
             [&](Text text) { options.timeout = parse_timeout(text); });
  add_valued(app, "--max-memory", "SIZE", "Limit the memory of values: 512M, 2G",
             [&](Text text) { options.max_memory = parse_memory_size(text); });
  app.add_flag("--sandbox", options.sandbox, "Forbid the program to use files; -i and -o still work");
}

/// Shares out the words that are not options.
void take_words(std::vector<std::string> words, Options& options) {
  if (!words.empty() && words.front() == "--") {
    words.erase(words.begin());
  } else if (!words.empty() && words.front().size() > 1 && words.front().starts_with('-') &&
             words.front().find_first_of("0123456789.") != 1) {
    throw UsageError(fmt::format("unknown option {}", words.front()));
  }
  if (!options.source && !words.empty()) {
    options.script = words.front();
    words.erase(words.begin());
  }
  options.arguments = std::move(words);
}

}  // namespace

Options parse_options(int argc, const char* const* argv) {
  Options options;
  CLI::App app("Ricci evaluates formulas over tensors.", "ricci");
  app.formatter(std::make_shared<HelpFormatter>());
  app.footer("Exit status: 0 done, 1 error, 2 wrong usage, 3 a limit was passed, 130 interrupted.");
  app.prefix_command();  // The first word that is not an option ends the options.
  declare_options(app, options);
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    return {.reply = app.help()};
  } catch (const CLI::CallForVersion& call) {
    return {.reply = fmt::format("{}\n", call.what())};
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  take_words(app.remaining(), options);
  return options;
}

}  // namespace ricci::repl
