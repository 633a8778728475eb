#include "graph/dtype.h"

#include "base/fail.h"
#include "graph/quantized_dtypes.h"

namespace assay {
namespace {

struct DTypeInfo {
  DType dtype;
  std::string_view name;
  std::size_t size;
};

constexpr DTypeInfo kDTypeInfos[] = {
    {DType::kFloat32, "float32", 4},
    {DType::kFloat64, "float64", 8},
    {DType::kFloat16, "float16", 2},
    {DType::kBFloat16, "bfloat16", 2},
    {DType::kInt8, "int8", 1},
    {DType::kInt16, "int16", 2},
    {DType::kInt32, "int32", 4},
    {DType::kInt64, "int64", 8},
    {DType::kUInt8, "uint8", 1},
    {DType::kUInt16, "uint16", 2},
    {DType::kUInt32, "uint32", 4},
    {DType::kUInt64, "uint64", 8},
    {DType::kComplex64, "complex64", 8},
    {DType::kComplex128, "complex128", 16},
    {DType::kBool, "bool", 1},
    {DType::kString, "string", sizeof(std::string)},
    {DType::kResource, "resource", 0},
    {DType::kVariant, "variant", 0},
    {kQInt8, "qint8", 1},
    {kQUInt8, "quint8", 1},
    {kQInt16, "qint16", 2},
    {kQUInt16, "quint16", 2},
    {kQInt32, "qint32", 4},
};

}  // namespace

std::string to_string(DType dtype) {
  for (const DTypeInfo& info : kDTypeInfos) {
    if (info.dtype == dtype) return std::string(info.name);
  }
  return fmt::format("dtype {}", static_cast<int>(dtype));
}

std::optional<DType> parse_dtype(std::string_view name) {
  for (const DTypeInfo& info : kDTypeInfos) {
    if (info.name == name) return info.dtype;
  }
  return std::nullopt;
}

std::size_t element_size(DType dtype) {
  for (const DTypeInfo& info : kDTypeInfos) {
    if (info.dtype == dtype && info.size > 0) return info.size;
  }
  unsupported("tensors of {} are not implemented", dtype);
}

std::vector<DType> DTypeSet::list() const {
  std::vector<DType> members;
  for (const DTypeInfo& info : kDTypeInfos) {
    if (has(info.dtype)) members.push_back(info.dtype);
  }
  return members;
}

}  // namespace assay
