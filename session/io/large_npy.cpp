#include "session/io/large_npy.hpp"

#include <numeric>

#include "algebra/element_file.hpp"
#include "expr/build.hpp"
#include "session/io/files.hpp"
#include "session/io/npy.hpp"

namespace ricci::core {
namespace {

namespace fs = std::filesystem;

/// It keeps the file open, so one that `save` puts in its place changes nothing.
class LargeNpy final : public IElementFile {
 public:
  explicit LargeNpy(fs::path path)
      : path_(std::move(path)), file_(path_, {}), header_(read_npy_header(file_)), start_(file_.position()) {}

  [[nodiscard]] const NpyHeader& header() const { return header_; }
  [[nodiscard]] bool is_whole() const { return file_.remaining().value_or(0) >= header_.bytes(); }

  void read(std::int64_t first, const Array& target, const std::stop_token& stop) const override {
    constexpr std::size_t chunk_bytes = std::size_t{4} << 20;  // A whole number of elements of any dtype.
    const std::size_t position = start_ + first * info(header_.dtype).size;
    naming_the_file("read on in", path_, [&] {
      for (std::size_t done = 0; done < target.bytes(); done += chunk_bytes) {
        throw_if_stopped(stop);
        const std::span chunk(target.elements<char>() + done, std::min(chunk_bytes, target.bytes() - done));
        file_.read_unchanged(position + done, chunk);
        normalise(chunk, header_);
      }
    });
  }

 private:
  fs::path path_;
  InputFile file_;
  NpyHeader header_;
  std::size_t start_;
};

}  // namespace

NodePtr open_large_npy(const fs::path& path, std::size_t room, const std::stop_token& stop) {
  throw_if_stopped(stop);
  std::error_code failure;
  const std::uintmax_t size = fs::file_size(path, failure);  // It fails for all but a regular file.
  if (failure || size <= room || !equal_ignoring_case(path.extension().string(), ".npy")) {
    return nullptr;
  }
  const auto file = naming_the_file("load", path, [&] { return std::make_shared<const LargeNpy>(path); });
  const NpyHeader& header = file->header();
  if (header.bytes() <= room || !file->is_whole()) {
    return nullptr;
  }
  Shape stored = header.shape;
  Shape axes(stored.size());
  std::iota(axes.begin(), axes.end(), 0);
  if (header.fortran_order) {
    std::ranges::reverse(stored);
    std::ranges::reverse(axes);
  }
  return make_permute(std::make_shared<GraphNode>(Data{file}, TensorType{header.dtype, stored}, Device{}),
                      axes);
}

}  // namespace ricci::core
