#include "eval/environment.hpp"

#include "eval/cycle_collector.hpp"
#include "eval/library.hpp"
#include "eval/plan/plan_cache.hpp"

namespace ricci::core {

Environment::Environment(std::unique_ptr<IHost> host, BudgetPtr budget, Device default_device)
    : host_(std::move(host)),
      budget_(std::move(budget)),
      default_device_(default_device),
      library_(std::make_unique<Library>(*this)),
      plans_(std::make_unique<PlanCache>()),
      collector_(std::make_unique<CycleCollector>(budget_)) {}

Environment::~Environment() {
  collector_->collect();
}

Resolved Environment::compile(std::string name, std::string text, const std::filesystem::path& folder,
                              const std::stop_token& stop) {
  std::shared_ptr<Program> program = host_->parse(std::move(name), std::move(text), names_, stop);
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
    truncated.set_position(*error.position());
    throw truncated;  // NOLINT(misc-throw-by-value-catch-by-reference)
  }
}

}  // namespace ricci::core
