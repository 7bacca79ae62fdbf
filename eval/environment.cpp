#include "eval/environment.hpp"

#include <atomic>
#include <utility>

#include "algebra/diagnosis.hpp"
#include "eval/cycle_collector.hpp"
#include "eval/library.hpp"
#include "eval/plan/plan_cache.hpp"

namespace ricci::core {

struct Environment::Shared {
  explicit Shared(Environment& trunk) : library(trunk) {}

  NameTable names;
  Library library;
  PlanCache plans;
  std::atomic<std::uint64_t> last_level = 1;
};

Environment::Environment(std::unique_ptr<IHost> host, BudgetPtr budget, Device default_device)
    : host_(std::move(host)),
      budget_(std::move(budget)),
      default_device_(default_device),
      shared_(std::make_shared<Shared>(*this)),
      collector_(std::make_unique<CycleCollector>(budget_)) {}

Environment::Environment(std::shared_ptr<Environment> trunk, std::shared_ptr<IHost> host)
    : trunk_(std::move(trunk)),
      host_(host ? std::move(host) : trunk_->host_),
      budget_(trunk_->budget_),
      default_device_(trunk_->default_device()),
      shared_(trunk_->shared_),
      collector_(std::make_unique<CycleCollector>(budget_)) {}

Environment::~Environment() {
  collector_->collect();
}

NameTable& Environment::names() {
  return shared_->names;
}

Library& Environment::library() const {
  return shared_->library;
}

PlanCache& Environment::plans() const {
  return shared_->plans;
}

void Environment::print(std::string_view text) const {
  if (overrides_.print) {
    overrides_.print(text);
  } else {
    host_->print(text);
  }
}

IFiles& Environment::files() const {
  if (overrides_.forbids_files) {
    fail(ErrorKind::file, "cannot use files in a rehearsal");
  }
  return host_->files();
}

std::optional<RandomStream>& Environment::random() {
  if (overrides_.first_stream) {
    random_ = std::exchange(overrides_.first_stream, nullptr)();
  }
  return random_;
}

void Environment::inherit(const Environment& other) {
  imported_ = other.imported_;
  symbol_shapes_ = other.symbol_shapes_;
}

std::uint64_t Environment::new_level(std::uint64_t floor) {
  std::uint64_t last = shared_->last_level;
  while (!shared_->last_level.compare_exchange_weak(last, std::max(last, floor) + 1)) {
  }
  return std::max(last, floor) + 1;
}

Resolved Environment::compile(std::string name, std::string text, const std::filesystem::path& folder,
                              const std::stop_token& stop) {
  std::shared_ptr<Program> program = host_->parse(std::move(name), std::move(text), names(), budget_, stop);
  program->set_folder(folder.string());
  return resolve(std::move(program), stop);
}

std::filesystem::path imported_file(const Program& importer, const SyntaxNode& import) {
  return std::filesystem::path(importer.folder()) / std::get<std::string>(import.literal);
}

std::filesystem::path file_identity(const std::filesystem::path& file) {
  std::error_code failure;
  std::filesystem::path canonical = std::filesystem::weakly_canonical(file, failure);
  return failure ? file : canonical;
}

Resolved Environment::compile_file(const std::filesystem::path& file, const std::stop_token& stop) {
  try {
    Resolved imported = compile(file.string(), host_->read_source(file), file.parent_path(), stop);
    imported.program->refuse_signed_result();
    return imported;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::incomplete) {
      throw;
    }
    // No more text of the importer's could complete it.
    Error truncated(ErrorKind::syntax, error.what());
    inherit_origin(truncated, error);
    throw truncated;  // NOLINT(misc-throw-by-value-catch-by-reference)
  }
}

}  // namespace ricci::core
