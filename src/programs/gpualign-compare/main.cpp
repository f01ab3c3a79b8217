#include <sstream>

#include "base/error.hpp"
#include "base/standard_streams.hpp"
#include "programs/gpualign-compare/command.hpp"

int main(int argc, char** argv) {
  using namespace gpualign;
  int verdict = 0;
  const int failure = run_program("gpualign-compare", [&] {
    std::ostringstream report;
    verdict = compare::run_command(argc, argv, report);
    print_output(report.view());
    return 0;
  });
  return failure == 0 ? verdict : compare::kCannotCompare;
}
