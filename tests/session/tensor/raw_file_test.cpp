#include "tests/session/checks.hpp"
#include "tests/support/temporary_folder.hpp"

namespace ricci::test {

using namespace checks;
using Mode = RawFile::Mode;
using Origin = RawFile::Origin;

BOOST_FIXTURE_TEST_SUITE(raw_files, TemporaryFolder)

BOOST_AUTO_TEST_CASE(every_dtype_is_read_as_it_was_written) {
  RawFile file(path() / "all.bin", Mode::write);
  const Tensor pattern = Tensor::from_list({{1, 0, 0}, {1, 1, 0}});
  for (const DType dtype : every_dtype) {
    file.write(pattern.cast(dtype).transpose());
    file.write(Tensor::zeros({0}, {.dtype = dtype}));
    file.write(Tensor::ones({}, {.dtype = dtype}));
  }
  file.seek(0);
  for (const DType dtype : every_dtype) {
    BOOST_TEST(file.read(dtype, {3, 2}).equal(pattern.transpose()));
    BOOST_TEST(file.read(dtype, {0}).size() == 0);
    BOOST_TEST(file.read(dtype, {}).equal(Tensor::ones({})));
  }
  BOOST_TEST(file.position() == file.size());
}

BOOST_AUTO_TEST_CASE(the_bytes_are_little_endian_and_a_gap_is_zeros) {
  write("x.bin", "abcdef");
  RawFile file(path() / "x.bin", Mode::update);
  file.seek(1);
  file.write(Tensor::from_scalar(std::uint16_t{0x4142}));
  file.seek(1, Origin::current);
  BOOST_TEST(file.read(DType::uint8, {}).item<char>() == 'e');
  file.seek(2, Origin::end);
  file.write(Tensor::from_scalar(std::uint8_t{'z'}));
  BOOST_TEST(file.position() == 9);
  file.close();
  BOOST_TEST(read("x.bin") == std::string("aBAdef\0\0z", 9));
  BOOST_TEST(reals(RawFile(path() / "x.bin").read(DType::bool_, {7}) * 1) == (Reals{1, 1, 1, 1, 1, 1, 0}));
  BOOST_TEST(RawFile(path() / "x.bin", Mode::write).size() == 0);
}

BOOST_AUTO_TEST_CASE(it_reads_into_a_view_or_leaves_it_alone) {
  RawFile file(write("x.bin", "\1\2\3"));
  const Tensor target = Tensor::zeros({2, 2}, {.dtype = DType::int8});
  file.read(target.transpose()[1]);
  RICCI_CHECK_FAILS(file.read(target), file, "x.bin");
  RICCI_CHECK_FAILS(file.read(DType::float64, {1L << 40}), file, "x.bin");
  BOOST_TEST(reals(target) == (Reals{0, 1, 0, 2}));
  BOOST_TEST(file.position() == 2);
}

BOOST_AUTO_TEST_CASE(failures_name_the_file) {
  RICCI_CHECK_FAILS(RawFile(path() / "missing.bin"), file, "missing.bin");
  RICCI_CHECK_FAILS(RawFile(path()), file, "regular");
  RawFile file(write("x.bin", "abc"));
  RICCI_CHECK_FAILS(file.write(counting({1})), file, "only for reading");
  RICCI_CHECK_FAILS(file.seek(-4, Origin::end), file, "x.bin");
  RICCI_CHECK_FAILS(file.seek(INT64_MAX, Origin::end), file, "x.bin");
  BOOST_TEST((file.is_open() && file.position() == 0));
  file.close();
  file.close();
  BOOST_TEST(!file.is_open());
  RICCI_CHECK_FAILS(file.position(), file, "closed");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ricci::test
