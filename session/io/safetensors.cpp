#include "session/io/safetensors.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "session/io/elements.hpp"
#include "session/io/safetensors_header.hpp"

namespace ricci::core {
namespace {

/// The format's own limit.
constexpr std::size_t max_header_bytes = 100'000'000;

using LengthField = std::array<char, sizeof(std::uint64_t)>;

struct NamedDType {
  std::string_view name;
  DType dtype;
};

constexpr auto dtypes = std::to_array<NamedDType>({
    {"BOOL", DType::bool_},
    {"U8", DType::uint8},
    {"U16", DType::uint16},
    {"U32", DType::uint32},
    {"U64", DType::uint64},
    {"I8", DType::int8},
    {"I16", DType::int16},
    {"I32", DType::int32},
    {"I64", DType::int64},
    {"F16", DType::float16},
    {"BF16", DType::bfloat16},
    {"F32", DType::float32},
    {"F64", DType::float64},
    {"C64", DType::complex64},
});

std::size_t read_header_length(InputFile& file) {
  LengthField field{};
  if (const std::size_t count = file.read(field); count < field.size()) {
    fail(ErrorKind::file, "it is {}", count == 0 ? "empty" : "cut short inside its header");
  }
  const auto length = std::bit_cast<std::uint64_t>(field);
  if (length > max_header_bytes) {
    fail(ErrorKind::file,
         "it is not a .safetensors file: it starts with {}, which as the length of a header is {}",
         quote({field.data(), field.size()}), format_bytes(length));
  }
  if (const std::size_t found = file.remaining().value_or(length); found < length) {
    fail(ErrorKind::file, "it is cut short: its header claims {} bytes, but {} follow", length, found);
  }
  return length;
}

StoredElements elements_of(const TensorRecord& record) {
  const auto* found = std::ranges::find(dtypes, record.dtype, &NamedDType::name);
  if (found == dtypes.end()) {
    fail(ErrorKind::file, "it holds {}, a dtype that Ricci lacks", quote(record.dtype));
  }
  check_stored_shape(record.shape);
  return {found->dtype, record.shape};
}

/// The indices below `count`, in the order of what `rank` gives for each.
template <class Rank>
std::vector<std::size_t> ordered_by(std::size_t count, const Rank& rank) {
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, rank);
  return order;
}

/// Fails unless the record takes just the bytes that it needs, from `start` on.
void check_offsets(const TensorRecord& record, std::size_t start) {
  const StoredElements stored = elements_of(record);
  if (record.begin != start) {
    fail(ErrorKind::file, "its data starts at offset {} and not {}, so it {}", record.begin, start,
         record.begin < start ? "overlaps another entry" : "leaves a gap");
  }
  if (record.end != record.begin + stored.bytes()) {
    fail(ErrorKind::file, "its offsets are {} and {}, but {} of shape {} takes {} bytes", record.begin,
         record.end, info(stored.dtype).name, to_string(stored.shape), stored.bytes());
  }
}

TensorRecord record_of(const Entry& entry, std::size_t start) {
  const auto* found = std::ranges::find(dtypes, entry.array.dtype, &NamedDType::dtype);
  if (found == dtypes.end()) {
    fail(ErrorKind::file, "the .safetensors format has no {}; cast it to complex64, or save it as .npz",
         info(entry.array.dtype).name);
  }
  if (entry.key == metadata_key) {
    fail(ErrorKind::value, "the .safetensors format reserves that key; change it");
  }
  return {entry.key, std::string(found->name), entry.array.shape(), start, start + entry.array.bytes()};
}

}  // namespace

Entries read_safetensors(InputFile& file, Allocator& allocator) {
  Charge charge(allocator.budget(), 0);
  const std::vector<TensorRecord> records = parse_safetensors_header(file, read_header_length(file), charge);
  const std::vector<std::size_t> order = ordered_by(
      records.size(), [&](std::size_t index) { return std::pair(records[index].begin, records[index].end); });
  std::size_t promised = 0;
  for (const std::size_t index : order) {
    naming_the_entry(records[index].key, [&] { check_offsets(records[index], promised); });
    promised = records[index].end;
  }
  if (const std::size_t found = file.remaining().value_or(promised); found != promised) {
    fail(ErrorKind::file, "it is {}: its header promises {} bytes of data, but {} follow",
         found < promised ? "cut short" : "damaged", promised, found);
  }
  static_cast<void>(Charge(allocator.budget(), promised));  // Fails now, rather than after a long read.
  Entries entries(records.size());
  for (const std::size_t index : order) {
    throw_if_stopped(file.stop());
    const TensorRecord& record = records[index];
    naming_the_entry(record.key, [&] {
      entries[index] = {record.key, read_elements(file, elements_of(record), allocator)};
    });
  }
  return entries;
}

void write_safetensors(OutputFile& file, const Entries& entries) {
  // The format allows no gaps, so the widest elements go first to keep every tensor aligned.
  const std::vector<std::size_t> order = ordered_by(entries.size(), [&](std::size_t index) {
    return -static_cast<int>(info(entries[index].array.dtype).size);
  });
  std::vector<TensorRecord> records(entries.size());
  std::size_t start = 0;
  for (const std::size_t index : order) {
    records[index] = naming_the_entry(entries[index].key, [&] { return record_of(entries[index], start); });
    start = records[index].end;
  }
  std::string header = format_safetensors_header(records, file.stop());
  constexpr std::size_t alignment = 8;
  header.resize((header.size() + alignment - 1) / alignment * alignment, ' ');
  if (header.size() > max_header_bytes) {
    fail(ErrorKind::limit, "its header would pass the format's limit of {} bytes", max_header_bytes);
  }
  const auto length = std::bit_cast<LengthField>(std::uint64_t{header.size()});
  file.write({length.data(), length.size()});
  file.write(header);
  for (const std::size_t index : order) {
    file.write(bytes_of(entries[index].array));
  }
}

}  // namespace ricci::core
