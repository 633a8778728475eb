// DecodeWav. It takes just the files that TensorFlow does, which hold 16-bit PCM.

#include <algorithm>
#include <cstring>
#include <optional>

#include "reference_kernels/ops/families.h"
#include "reference_kernels/table/call.h"

namespace assay::reference {
namespace {

struct WavFormat {
  std::uint16_t encoding;
  std::uint16_t channels;
  std::uint32_t sample_rate;
  std::uint32_t bytes_per_second;
  std::uint16_t bytes_per_frame;
  std::uint16_t bits_per_sample;
};

class WavReader {
 public:
  explicit WavReader(std::string_view file) : rest_(file) {}

  /// Reads from the start of the file to the end of its "fmt " chunk.
  WavFormat read_format() {
    require(take(4) == "RIFF", "a WAV file must start with \"RIFF\"");
    take(4);  // The file's size, which streams leave wrong.
    require(take(4) == "WAVE", "this RIFF file is not a WAV");
    constexpr std::string_view kPreambles[] = {"JUNK", "bext", "iXML", "qlty",
                                               "mext", "levl", "link", "axml"};
    for (std::string_view id = take(4); id != "fmt "; id = take(4)) {
      require(std::ranges::count(kPreambles, id) > 0, "the chunk {:?} comes before the format", id);
      take(read<std::uint32_t>());
    }
    const auto size = read<std::uint32_t>();
    require(size == 16 || size == 18, "the format chunk has {} bytes, not 16 or 18", size);
    const auto format = read<WavFormat>();
    take(size - sizeof format);
    require(format.encoding == 1 && format.bits_per_sample == 16,
            "the samples must be 16-bit PCM, not {}-bit of encoding {}", format.bits_per_sample,
            format.encoding);
    require(
        format.channels > 0 && format.bytes_per_frame == 2 * format.channels &&
            format.bytes_per_second == std::int64_t{format.bytes_per_frame} * format.sample_rate,
        "{} channels at {} Hz do not take {} bytes a frame and {} a second", format.channels,
        format.sample_rate, format.bytes_per_frame, format.bytes_per_second);
    return format;
  }

  /// Reads the other chunks, and gives the whole frames in the "data" one.
  std::string_view read_frames(const WavFormat& format) {
    std::optional<std::string_view> frames;
    while (!rest_.empty()) {
      const std::string_view id = take(4);
      const auto size = read<std::int32_t>();
      require(size >= 0, "the chunk {:?} is 2 GiB or larger", id);
      if (id == "data") {
        require(!frames, "the WAV file has two data chunks");
        frames = take(size - size % format.bytes_per_frame);
      } else {
        take(std::min<std::size_t>(size, rest_.size()));
      }
    }
    if (!frames) fail("the WAV file has no data chunk");
    return *frames;
  }

 private:
  std::string_view take(std::size_t count) {
    require(count <= rest_.size(), "the WAV file is cut short");
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  template <class T>
  T read() {
    T value;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }

  std::string_view rest_;
};

Shapes infer_decode_wav(const Operands& in) {
  in.shape_of_rank(0, 0);
  const Shape desired = {in.attribute<std::int64_t>("desired_samples"),
                         in.attribute<std::int64_t>("desired_channels")};
  const std::int64_t least = std::min(desired[0], desired[1]);
  require(least >= -1, "cannot give {} samples of {} channels", desired[0], desired[1]);
  return {least < 0 ? std::nullopt : std::optional(desired), Shape()};
}

// Silence follows the last sample, and the last channel repeats.
void eval_decode_wav(Call& call) {
  WavReader reader(call.input(0).data<std::string>()[0]);
  const WavFormat format = reader.read_format();
  const std::string_view frames = reader.read_frames(format);
  const Shape stored = {std::ssize(frames) / format.bytes_per_frame, format.channels};
  const Tensor samples = Tensor::from_bytes(DType::kInt16, stored, frames);

  const auto size_of = [&](std::string_view attribute, int axis) {
    const auto desired = call.attribute<std::int64_t>(attribute);
    return desired < 0 ? stored[axis] : desired;
  };
  const Shape shape = {size_of("desired_samples", 0), size_of("desired_channels", 1)};
  float* next = call.allocate(0, shape).data<float>().data();
  call.run().for_each_index(shape.with(0, std::min(shape[0], stored[0])), [&](const Index& i) {
    const std::int64_t offset = i[0] * stored[1] + std::min(i[1], stored[1] - 1);
    *next++ = static_cast<float>(samples.data<std::int16_t>()[offset]) * 0x1p-15F;
  });
  call.set_output(1, Tensor::scalar(format.sample_rate));
}

}  // namespace

Family wav_ops() {
  static constexpr OpDef kOps[] = {
      {.name = "DecodeWav",
       .signature = "contents: string -> audio: float32, sample_rate: int32",
       .attributes = "desired_channels: int = -1; desired_samples: int = -1",
       .rounding = kNative,
       .infer = infer_decode_wav,
       .eval = eval_decode_wav},
  };
  return kOps;
}

}  // namespace assay::reference
