// gpualign2-build: makes a Bowtie 2 index from FASTA.
#include "programs/gpualign-build/command.hpp"

int main(int argc, char** argv) {
  return gpualign::build::run_command(argc, argv, true);
}
