#pragma once

#include <memory>

#include "algebra/allocator.hpp"
#include "eval/files.hpp"

namespace ricci::core {

/// Between the values of the language and the contents of files.
class ValueFiles final : public IFiles {
 public:
  ValueFiles(std::shared_ptr<Allocator> allocator, unsigned threads)
      : allocator_(std::move(allocator)), threads_(threads) {}

  Value load(Context& context, const std::filesystem::path& path, const TableOptions& options) override;
  Value load_table(Context& context, const std::filesystem::path& path, const TableOptions& options) override;
  Value load_raw(Context& context, const std::filesystem::path& path, const RawLayout& layout) override;
  void save(Context& context, const std::filesystem::path& path, const Value& value) override;
  void save_raw(Context& context, const std::filesystem::path& path, const Value& value) override;
  void save_text(Context& context, const std::filesystem::path& path, std::string_view text) override;
  std::string png_bytes(Context& context, const Array& image) override;

 private:
  [[nodiscard]] TableOptions with_threads(TableOptions options) const {
    options.threads = threads_;
    return options;
  }

  std::shared_ptr<Allocator> allocator_;
  unsigned threads_;
};

/// Undoes the joining of keys: `a.b` becomes the entry `b` of a dict at `a`.
DictPtr nest_at_dots(Context& context, const Dict& flat);

}  // namespace ricci::core
