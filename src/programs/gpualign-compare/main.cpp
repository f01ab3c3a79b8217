#include <sstream>

#include "compare/command.hpp"
#include "gpualign/error.hpp"
#include "gpualign/output_file.hpp"

int main(int argc, char** argv) {
  using namespace gpualign;
  int verdict = 0;
  const int failure = run_program("gpualign-compare", [&] {
    make_stderr_wait();
    std::ostringstream report;
    verdict = compare::run_command(argc, argv, report);
    OutputFile out("");
    out.write(report.view());
    out.commit();
    return 0;
  });
  return failure == 0 ? verdict : compare::kCannotCompare;
}
