#include "reference_kernels/ops/einsum_spec.h"

#include <algorithm>
#include <cctype>

namespace assay::reference {
namespace {

/// The subscripts of one tensor: the letters, and where among them an ellipsis stands.
struct Subscripts {
  std::string letters;
  std::optional<int> ellipsis;

  int letter_count() const { return static_cast<int>(letters.size()); }
};

Subscripts parse_subscripts(std::string_view text) {
  Subscripts subscripts{.letters = std::string(text)};
  if (const std::size_t at = text.find("..."); at != std::string_view::npos) {
    subscripts.letters.erase(at, 3);
    subscripts.ellipsis = static_cast<int>(at);
  }
  for (const unsigned char letter : subscripts.letters) {
    require(std::isalpha(letter) != 0, "subscripts {:?} must be letters and at most one ellipsis",
            text);
  }
  return subscripts;
}

std::vector<Subscripts> parse_input_subscripts(std::string_view text) {
  const std::size_t comma = text.find(',');
  if (comma == std::string_view::npos) return {parse_subscripts(text)};
  require(text.rfind(',') == comma, "the equation must have one or two inputs, not {:?}", text);
  return {parse_subscripts(text.substr(0, comma)), parse_subscripts(text.substr(comma + 1))};
}

/// The part of `shape` that the ellipsis stands for.
Shape ellipsis_shape(const Subscripts& subscripts, const Shape& shape) {
  const int spare = shape.rank() - subscripts.letter_count();
  require(subscripts.ellipsis ? spare >= 0 : spare == 0, "subscripts {:?} do not fit shape {}",
          subscripts.letters, shape);
  const int first = subscripts.ellipsis.value_or(0);
  return shape.slice(first, first + spare);
}

bool has_label(const Shape& labels, std::int64_t label) {
  return std::find(labels.begin(), labels.end(), label) != labels.end();
}

/// Numbers the labels: first the ellipsis's axes, then the letters as they appear.
class Labeller {
 public:
  explicit Labeller(const Shape& ellipsis) : ellipsis_rank_(ellipsis.rank()), sizes_(ellipsis) {}

  const Shape& sizes() const { return sizes_; }

  Shape label_input(const Subscripts& subscripts, const Shape& shape) {
    const int spare = shape.rank() - subscripts.letter_count();
    for (int i = 0; i < subscripts.letter_count(); ++i) {
      declare(subscripts.letters[i], shape[i < subscripts.ellipsis.value_or(0) ? i : i + spare]);
    }
    return labels(subscripts, spare);
  }

  Shape label_output(const Subscripts& subscripts) const {
    require(subscripts.ellipsis || ellipsis_rank_ == 0,
            "the output needs an ellipsis for the inputs' {} unnamed axes", ellipsis_rank_);
    return labels(subscripts, ellipsis_rank_);
  }

 private:
  void declare(char letter, std::int64_t size) {
    if (letters_.find(letter) == std::string::npos) {
      letters_ += letter;
      sizes_.push_back(size);
    }
    const std::int64_t known = sizes_[label_of(letter)];
    require(size == known, "subscript {} has both size {} and size {}", letter, known, size);
  }

  std::int64_t label_of(char letter) const {
    const std::size_t at = letters_.find(letter);
    require(at != std::string::npos, "the output's subscript {} is in no input", letter);
    return ellipsis_rank_ + static_cast<std::int64_t>(at);
  }

  /// The ellipsis takes the last `spare` of its labels, as broadcasting aligns axes at the end.
  Shape labels(const Subscripts& subscripts, int spare) const {
    Shape named;
    for (const char letter : subscripts.letters) named.push_back(label_of(letter));
    Shape unnamed;
    for (int label = ellipsis_rank_ - spare; label < ellipsis_rank_; ++label) {
      unnamed.push_back(label);
    }
    const int at = subscripts.ellipsis.value_or(0);
    return join(join(named.first(at), unnamed), named.from(at));
  }

  int ellipsis_rank_;
  Shape sizes_;
  std::string letters_;
};

void assign_label_parts(EinsumSpec& spec) {
  for (const std::int64_t label : spec.output) {
    const bool in_first = has_label(spec.inputs[0], label);
    const bool in_second = spec.inputs.size() == 2 && has_label(spec.inputs[1], label);
    Shape& part = !in_second ? spec.rows : in_first ? spec.batch : spec.columns;
    if (!has_label(part, label)) part.push_back(label);
  }
  for (int label = 0; label < spec.sizes.rank(); ++label) {
    if (!has_label(spec.output, label)) spec.depth.push_back(label);
  }
}

}  // namespace

Shape EinsumSpec::sizes_of(const Shape& labels) const {
  Shape shape;
  for (const std::int64_t label : labels) shape.push_back(sizes[label]);
  return shape;
}

EinsumSpec resolve_einsum(const Operands& in) {
  const std::string_view equation = in.attribute<std::string>("equation");
  const std::size_t arrow = equation.find("->");
  require(arrow != std::string_view::npos, "equation {:?} has no \"->\"", equation);
  const std::vector<Subscripts> inputs = parse_input_subscripts(equation.substr(0, arrow));
  require(std::ssize(inputs) == in.input_count(), "equation {:?} takes {} inputs, not {}", equation,
          inputs.size(), in.input_count());

  Shape ellipsis;
  for (int i = 0; i < in.input_count(); ++i) {
    ellipsis = broadcast(ellipsis, ellipsis_shape(inputs[i], in.shape(i)));
  }
  Labeller labeller(ellipsis);
  EinsumSpec spec;
  for (int i = 0; i < in.input_count(); ++i) {
    spec.inputs.push_back(labeller.label_input(inputs[i], in.shape(i)));
  }
  spec.output = labeller.label_output(parse_subscripts(equation.substr(arrow + 2)));
  spec.sizes = labeller.sizes();
  assign_label_parts(spec);
  return spec;
}

Shape label_strides(const Shape& labels, const Shape& axes, const Shape& shape) {
  const Shape axis_strides = shape.strides();
  Shape strides = Shape::filled(labels.rank(), 0);
  for (int i = 0; i < labels.rank(); ++i) {
    for (int axis = 0; axis < axes.rank(); ++axis) {
      if (axes[axis] == labels[i] && shape[axis] != 1) strides[i] += axis_strides[axis];
    }
  }
  return strides;
}

}  // namespace assay::reference
