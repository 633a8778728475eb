#include "optimized_kernels/plan/shared_operators.h"

#include <algorithm>

#include "base/fail.h"

namespace assay::optimized {
namespace {

/// Whether it is a chain, or has weights and no detail that cannot be compared.
bool may_share(const Step& step) {
  if (std::holds_alternative<ChainLinks>(step.detail)) return true;
  if (const auto* layer = std::get_if<QuantizedLayer>(&step.detail)) return layer->tail.empty();
  if (const auto* parts = std::get_if<Parts>(&step.detail)) {
    return std::ranges::all_of(parts->steps, [](const Step& part) {
      return may_share(part) && !std::holds_alternative<QuantizedLayer>(part.detail);
    });
  }
  return step.has(reference::kMatrixProduct | reference::kConvolution) && step.input(1).constant &&
         (std::holds_alternative<std::monostate>(step.detail) ||
          std::holds_alternative<WinogradAllowed>(step.detail));
}

std::string signature_of(const UnaryCall& call) {
  return fmt::format(" unary{}({},{})", static_cast<int>(call.function), call.alpha, call.beta);
}

std::string signature_of(const Link& link) {
  const auto* call = std::get_if<UnaryCall>(&link.function);
  std::string text =
      call != nullptr ? signature_of(*call)
                      : fmt::format(" binary{}", static_cast<int>(std::get<Binary>(link.function)));
  for (const Link::Operand& operand : link.operands) {
    text += (operand.is_link ? " link" : " input") + std::to_string(operand.index);
  }
  return text;
}

std::string signature_of(const Step& step) {
  const Fusion& fusion = step.fusion;
  std::string text =
      fmt::format("{} {} {}", step.op, fusion.bias.value_or(0), fusion.residual.value_or(0));
  if (fusion.activation) text += signature_of(*fusion.activation);
  if (const auto* chain = std::get_if<ChainLinks>(&step.detail)) {
    for (const Link& link : chain->links) text += signature_of(link);
  }
  if (const auto* parts = std::get_if<Parts>(&step.detail)) {
    for (const Step& part : parts->steps) text += " " + signature_of(part);
  }
  if (const auto* winograd = std::get_if<WinogradAllowed>(&step.detail)) {
    text += fmt::format(" winograd({})", winograd->keeps_zeros);
  }
  for (const auto& [name, value] : step.attributes) {
    text += fmt::format(" {}={}", name, format_attribute(value));
  }
  for (const auto* edges : {&step.inputs, &step.outputs}) {
    for (const EdgePtr& edge : *edges) {
      const void* elements = edge->constant ? edge->constant->bytes() : nullptr;
      text += fmt::format(" {}@{}", describe_type(edge->dtype, edge->shape), elements);
    }
  }
  return text;
}

std::optional<QuantizedLayer> layer_of(const Step& step) {
  const auto* layer = std::get_if<QuantizedLayer>(&step.detail);
  return layer != nullptr ? std::optional(*layer) : std::nullopt;
}

}  // namespace

const Operator* SharedOperators::find(const Step& step) const {
  if (!may_share(step)) return nullptr;
  const auto known = by_signature_.find(signature_of(step));
  if (known == by_signature_.end() || known->second.layer != layer_of(step)) return nullptr;
  return &known->second.op;
}

void SharedOperators::offer(const Step& step, Operator& op) {
  if (!op.run || !may_share(step)) return;
  op.run = std::ref(runs_.emplace_back(std::move(op.run)));
  by_signature_.insert_or_assign(signature_of(step), Shared{layer_of(step), op});
}

}  // namespace assay::optimized
