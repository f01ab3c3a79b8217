// gpualign-build: makes a Bowtie index from FASTA.
#include "programs/gpualign-build/command.hpp"

int main(int argc, char** argv) {
  return gpualign::build::run_command(argc, argv, false);
}
