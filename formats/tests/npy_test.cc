#include "formats/npy/npy.h"

#include "graph/tests/matchers.h"

namespace assay {
namespace {

using namespace std::string_literals;

std::string npy_with(const std::string& header, const std::string& body, char version = 1) {
  const std::string length =
      static_cast<char>(header.size()) + std::string(version == 1 ? 1 : 3, '\0');
  return "\x93NUMPY"s + version + '\0' + length + header + body;
}

std::string npy_of(const std::string& descr, const std::string& shape, const std::string& body,
                   const std::string& fortran_order = "False", char version = 1) {
  const std::string header = "{'descr': " + descr + ", 'fortran_order': " + fortran_order +
                             ", 'shape': " + shape + ", }\n";
  return npy_with(header, body, version);
}

TEST(Npy, EveryDTypeAndShapeSurvivesAFile) {
  for (const DType dtype : (kAnyType - DType::kString).list()) {
    for (const Shape& shape : {Shape{}, Shape{0}, Shape{1}, Shape{2, 0, 3}, Shape{2, 1, 3}}) {
      std::vector<double> values(shape.element_count());
      for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<double>(i) + 1;
      const Tensor tensor = from_vector(dtype, shape, values);
      const std::string file = serialize_npy(tensor);
      EXPECT_EQ(parse_npy(file), tensor);
      EXPECT_EQ((file.size() - tensor.byte_size()) % 64, 0U);
    }
  }
}

TEST(Npy, StringsKeepInnerNulsButCannotEndInOne) {
  const Tensor strings = Tensor::of<std::string>({3}, {"", "a\0b"s, "long one"});
  EXPECT_EQ(parse_npy(serialize_npy(strings)), strings);
  EXPECT_ERROR(serialize_npy(Tensor::scalar("a\0"s)), "ends in NUL");
}

TEST(Npy, ReadsEachVersionAxisOrderAndByteOrder) {
  const Tensor expected = Tensor::of<std::int16_t>({2, 3}, {1, 2, 3, 4, 5, 6});
  const std::string rows = "\1\0\2\0\3\0\4\0\5\0\6\0"s;
  for (const char version : {1, 2, 3}) {
    EXPECT_EQ(parse_npy(npy_of("'<i2'", "(2, 3)", rows, "False", version)), expected);
  }
  EXPECT_EQ(parse_npy(npy_of("'<i2'", "(2L, 3L)", rows)), expected);
  EXPECT_EQ(parse_npy(npy_of("'>i2'", "(2, 3)", "\0\1\0\4\0\2\0\5\0\3\0\6"s, "True")), expected);
  EXPECT_EQ(parse_npy(npy_of("'>c8'", "()", "\x3f\x80\0\0\x40\0\0\0"s)),
            Tensor::scalar(std::complex<float>(1, 2)));
}

TEST(Npy, ReadsAHeaderHoweverItIsLaidOut) {
  for (const char* header : {
           "{'descr':'|u1','fortran_order':True,'shape':(2,3)}",
           "{'descr':\t'|u1',\t'fortran_order':\tTrue,\t'shape':\t(2,\t3)}",
           "{\n'shape' : (\n2 ,\r\n3 ,\n) ,\n'fortran_order' :\nTrue , 'descr' :\n'u1'\n}\n",
           R"({"descr": "uint8", "fortran_order": True, "shape": (2, 3)}  # 'shape': (6,))",
           "{u'descr': u'B', 'shape': (6,), u'fortran_order': True, u'shape': (2L, 3L)}",
       }) {
    EXPECT_EQ(parse_npy(npy_with(header, "\1\4\2\5\3\6")),
              Tensor::of<std::uint8_t>({2, 3}, {1, 2, 3, 4, 5, 6}))
        << header;
  }
}

TEST(Npy, RefusesAHeaderThatItCouldMisread) {
  EXPECT_ERROR(parse_npy(npy_of("'|u1'", "(1,)", "a", "true")), "True or False");
  EXPECT_ERROR(parse_npy(npy_of("'|u1'", "(1 1)", "a")), "should have ','");
  EXPECT_ERROR(parse_npy(npy_of("'|S1x'", "(1,)", "a")), "bad size");
  EXPECT_ERROR(parse_npy(npy_of("'|u1'", "(1,), 'strides': (2,)", "a")), "key \"strides\"");
  EXPECT_ERROR(parse_npy(npy_with("{'descr': '|u1', 'shape': ()}", "a")), "no 'fortran_order'");
}

TEST(Npy, NamesWhatIsWrong) {
  EXPECT_ERROR(parse_npy("PK"), "bad input: not a .npy file");
  EXPECT_ERROR(parse_npy(npy_of("'<f4'", "(2,)", "1234567")), "takes 8 bytes, but there are 7");
  EXPECT_ERROR(parse_npy(npy_of("'<f4'", "(-2,)", "")), "bad size");
  EXPECT_ERROR(parse_npy(npy_of("'<f4'", "(1000000, 1000000)", "")), "above the size limit");
  EXPECT_ERROR(parse_npy(npy_of("'|O'", "(2,)", "")), "pickled");
  EXPECT_ERROR(parse_npy(npy_of("'<U3'", "(0,)", "")), "Unicode");
  EXPECT_ERROR(parse_npy(npy_of("[('a', '<f4')]", "(0,)", "")), "structured");
}

TEST(Npy, NoPrefixOfAFileIsAFile) {
  const std::string file = serialize_npy(Tensor::of<float>({2}, {1, 2}));
  for (std::size_t size = 0; size < file.size(); ++size) {
    EXPECT_ERROR(parse_npy(file.substr(0, size)), "bad input");
  }
}

}  // namespace
}  // namespace assay
