#include "optimized_kernels/program/body_lowering.h"

#include <algorithm>

#include "optimized_kernels/program/deferral.h"
#include "optimized_kernels/program/list_lowering.h"
#include "optimized_kernels/program/planned_list.h"
#include "optimized_kernels/program/slots.h"

namespace assay::optimized {
namespace {

using reference::Control;

bool has_back_edge(const Statement& statement) {
  return std::ranges::any_of(statement.input_slots,
                             [&](int slot) { return slot >= statement.first_output_slot; });
}

class BodyLowering {
 public:
  BodyLowering(Destination& destination, const Body& body, std::string prefix, Fates arguments)
      : to_(destination),
        body_(body),
        prefix_(std::move(prefix)),
        has_resources_(std::ranges::count(body.slot_dtypes, DType::kResource) > 0),
        slots_(body, std::move(arguments)),
        nodes_(body.statements.size()) {}

  Fates run() && {
    for (const Body::Unit& unit : body_.frames[0].units) {
      const bool is_unrolled = unit.loop >= 0 && to_.unrolling.allows(first_statement(unit));
      if (is_unrolled) unroll_frame(unit);
      for_each_statement(unit, [&](int id) {
        if (!is_unrolled) nodes_[id] = decide(body_.statements[id]);
        if (!nodes_[id].is_deferred()) slots_.release_operands(body_.statements[id]);
      });
      if (!to_.unrolling.is_in_loop()) to_.invariants.clear();
    }
    // Only now does each back edge have a source.
    for (std::size_t id = 0; id < nodes_.size(); ++id) {
      if (nodes_[id].is_deferred()) connect(body_.statements[id], nodes_[id].node);
    }
    return slots_.read(body_.result_slots);
  }

 private:
  const Statement& first_statement(const Body::Unit& unit) const {
    return unit.loop < 0 ? body_.statements[unit.statement]
                         : first_statement(body_.frames[unit.loop].units.front());
  }

  void for_each_statement(const Body::Unit& unit, const std::function<void(int)>& visit) const {
    if (unit.loop < 0) return visit(unit.statement);
    for (const Body::Unit& inner : body_.frames[unit.loop].units) for_each_statement(inner, visit);
  }

  /// Goes through a loop of TensorFlow 1 as the reference does.
  void unroll_frame(const Body::Unit& loop) {
    if (!to_.unrolling.allows(first_statement(loop))) to_.unrolling.give_up();
    const std::vector<Body::Unit>& units = body_.frames[loop.loop].units;
    const auto is_back_edge = [&](const Body::Unit& unit) {
      return unit.loop < 0 && first_statement(unit).control() == Control::kNextIteration;
    };
    for_each_statement(loop, [&](int id) { mark_dead(id); });
    to_.unrolling.unroll(first_statement(loop), [&] {
      for (bool is_first = true, goes_on = true; goes_on; is_first = false) {
        to_.unrolling.spend(std::ssize(units));
        for (const Body::Unit& unit : units) {
          if (unit.loop >= 0) {
            unroll_frame(unit);
          } else if (!is_back_edge(unit)) {
            iterate(unit.statement, is_first);
          }
        }
        goes_on = false;
        for (const Body::Unit& unit : units) {
          if (is_back_edge(unit)) goes_on |= iterate(unit.statement, is_first);
        }
      }
    });
  }

  /// Plans a statement of a frame once more. Returns whether it is live.
  bool iterate(int id, bool is_first) {
    const Statement& statement = body_.statements[id];
    const Control control = statement.control();
    const Fates inputs = slots_.read(statement.input_slots);
    const bool has_entered = control == Control::kEnter && !is_first &&
                             !statement.bound.node.attributes.get<bool>("is_constant");
    if (has_entered || is_dead(statement, inputs)) {
      // An Exit keeps its value from the one iteration in which it was live.
      if (control != Control::kExit) mark_dead(id);
      return false;
    }
    const bool has_state = control == Control::kNone && statement.bound.has(reference::kStateful) &&
                           !statement.bound.has(reference::kAssertion) && !is_list_op(statement);
    if (has_state || !awaited_controls(statement).empty() ||
        std::ranges::any_of(inputs, &Fate::is_deferred)) {
      to_.unrolling.give_up();
    }
    const bool passes_on = control == Control::kEnter || control == Control::kExit ||
                           control == Control::kNextIteration;
    const std::optional<Fates> outputs = passes_on ? inputs : plan(statement, inputs);
    if (!outputs || std::ranges::any_of(*outputs, &Fate::is_deferred)) to_.unrolling.give_up();
    slots_.write(statement, *outputs);
    nodes_[id] = planned(nullptr);
    return true;
  }

  void mark_dead(int id) {
    const Statement& statement = body_.statements[id];
    slots_.write(statement, Fates(statement.bound.output_dtypes.size()));
    nodes_[id] = {};
  }

  std::optional<Fates> unroll_while(const Statement& statement, Fates variables) {
    if (!to_.unrolling.allows(statement)) return std::nullopt;
    const auto call = [&](std::size_t callee) {
      std::optional<Fates> results = inline_call(statement, callee, variables);
      if (!results || !std::ranges::all_of(*results, &Fate::is_planned)) to_.unrolling.give_up();
      return std::move(*results);
    };
    to_.unrolling.unroll(statement, [&] {
      while (true) {
        const std::optional<std::int64_t> goes_on = selector(call(0)[0]);
        if (!goes_on) to_.unrolling.give_up();
        if (*goes_on == 0) return;
        variables = call(1);
      }
    });
    return variables;
  }

  std::optional<std::int64_t> selector(const Fate& fate) {
    return to_.steps.selector(fate.edge, to_.unrolling.is_in_loop());
  }

  Fate decide(const Statement& statement) {
    const Fates inputs = slots_.read(statement.input_slots);
    if (is_dead(statement, inputs)) return {};
    const Fates controls = awaited_controls(statement);
    const bool waits_for_run = !controls.empty() || has_back_edge(statement) ||
                               std::ranges::any_of(inputs, &Fate::is_deferred);
    const std::optional<Fates> outputs = waits_for_run ? std::nullopt : plan(statement, inputs);
    if (!outputs) return leave_to_remainder(statement, inputs, controls);
    slots_.write(statement, *outputs);
    return planned(nullptr);
  }

  bool is_dead(const Statement& statement, const Fates& inputs) const {
    if (statement.control() == Control::kMerge) return std::ranges::all_of(inputs, &Fate::is_dead);
    return std::ranges::any_of(inputs, &Fate::is_dead) ||
           std::ranges::any_of(statement.control_sources,
                               [&](int id) { return nodes_[id].is_dead(); });
  }

  /// A control input matters only if a run may skip its source, or the source may have an effect.
  Fates awaited_controls(const Statement& statement) const {
    Fates controls;
    for (const int id : statement.control_sources) {
      const Fate& source = nodes_[id];
      if (source.is_deferred() && (source.enclosures > 0 || has_resources_)) {
        controls.push_back(source);
      }
    }
    return controls;
  }

  std::optional<Fates> plan(const Statement& statement, const Fates& inputs) {
    switch (statement.control()) {
      case Control::kNone:
        return plan_op(statement, inputs);
      case Control::kWhile:
        return unroll_while(statement, inputs);
      case Control::kSwitch: {
        const std::optional<std::int64_t> taken = selector(inputs[1]);
        if (!taken) return std::nullopt;
        return *taken != 0 ? Fates{{}, inputs[0]} : Fates{inputs[0], {}};
      }
      case Control::kMerge: {
        const auto live = std::ranges::find_if_not(inputs, &Fate::is_dead);
        const auto index = static_cast<std::int32_t>(live - inputs.begin());
        return Fates{*live,
                     planned(make_constant(statement.bound.node.name, Tensor::scalar(index)))};
      }
      case Control::kCall:
        return inline_call(statement, 0, inputs);
      case Control::kIf:
      case Control::kCase: {
        const std::optional<std::int64_t> value = selector(inputs[0]);
        if (!value || statement.callees.empty()) return std::nullopt;
        const std::size_t branch = statement.control() == Control::kIf ? *value == 0 : *value;
        return inline_call(statement, std::min(branch, statement.callees.size() - 1),
                           {inputs.begin() + 1, inputs.end()});
      }
      default:
        return std::nullopt;
    }
  }

  std::optional<Fates> plan_op(const Statement& statement, const Fates& inputs) {
    if (is_list_op(statement)) {
      return lower_list_op(statement, inputs, prefix_, to_.steps, to_.unrolling);
    }
    if (!to_.unrolling.is_in_loop() || statement.bound.has(reference::kIdentity)) {
      return to_.steps.write(statement.bound, inputs, prefix_);
    }
    if (const Fates* known = to_.invariants.find(statement, inputs)) return *known;
    std::optional<Fates> outputs = to_.steps.write(statement.bound, inputs, prefix_);
    if (outputs) to_.invariants.add(statement, inputs, *outputs);
    return outputs;
  }

  std::optional<Fates> inline_call(const Statement& statement, std::size_t callee,
                                   Fates arguments) {
    const Body& body = *statement.callees[callee];
    if (to_.unrolling.is_in_loop() ? to_.inlining.has_state(body) : !to_.inlining.admit(body)) {
      return std::nullopt;
    }
    to_.unrolling.spend(std::ssize(body.statements) + 1);
    return lower_body(to_, body, prefix_ + statement.bound.node.name + "/", std::move(arguments));
  }

  Fate leave_to_remainder(const Statement& statement, const Fates& inputs, const Fates& controls) {
    for (const Fate& input : inputs) {
      refuse_if_list(input);
      if (input.is_planned) to_.budget.keep(*input.edge);
    }
    Fate fate = defer(to_.remainder, statement, prefix_, inputs, controls);
    Fates outputs(statement.bound.output_dtypes.size(), fate);
    for (int i = 0; i < std::ssize(outputs); ++i) outputs[i].output = i;
    slots_.write(statement, outputs);
    return fate;
  }

  void connect(const Statement& statement, int node) {
    if (statement.bound.has(reference::kAssertion)) return;
    for (const int slot : statement.input_slots) {
      TensorName name = name_in(to_.remainder, slots_[slot], body_.slot_dtypes[slot]);
      to_.remainder.node(node).inputs.push_back(std::move(name));
    }
  }

  Destination& to_;
  const Body& body_;
  std::string prefix_;
  bool has_resources_;
  Slots slots_;
  Fates nodes_;  ///< By statement.
};

}  // namespace

Fates lower_body(Destination& destination, const Body& body, std::string prefix, Fates arguments) {
  return BodyLowering(destination, body, std::move(prefix), std::move(arguments)).run();
}

}  // namespace assay::optimized
