#include "harness/cli/commands.h"
#include "harness/cli/console.h"
#include "harness/cli/shared_flags.h"
#include "harness/inspect/case_description.h"

namespace assay::cli {

Action define_show(CLI::App& command) {
  command.description("Print one case's graph, tensors and optimized plan");
  command.footer("Example:\n  assay show testdata/softmax.zip --case 'op=Softmax,shape=[3,7]'");
  const auto flags = std::make_shared<CaseFlags>();
  flags->add_to(command);
  const auto isa = std::make_shared<std::optional<optimized::Isa>>();
  add_isa_flag(command, *isa);
  return [flags, isa] {
    print(harness::describe_case(flags->select(), isa->value_or(optimized::best_isa())));
    return kSuccess;
  };
}

}  // namespace assay::cli
