// gpualign-inspect: prints a Bowtie index's sequences, names or summary.
#include "programs/gpualign-inspect/command.hpp"

int main(int argc, char** argv) {
  return gpualign::inspect::run_command(argc, argv, false);
}
