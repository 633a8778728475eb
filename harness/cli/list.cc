#include "harness/cli/commands.h"
#include "harness/cli/console.h"
#include "harness/cli/shared_flags.h"
#include "reports/render/text.h"

namespace assay::cli {

Action define_list(CLI::App& command) {
  command.description("Print the SUITE/CASE name of each case");
  command.footer("Example:\n  assay list --filter 'conv2d/window=3x3*'");
  const auto flags = std::make_shared<SuiteFlags>();
  flags->add_to(command);
  return [flags] {
    const std::vector<harness::Suite> suites = flags->find_suites();
    std::string names;
    for (const harness::Selected& selected : harness::select_cases(suites, flags->filter)) {
      names += reports::printable(selected.full_name()) + '\n';
    }
    print(names);
    return kSuccess;
  };
}

}  // namespace assay::cli
