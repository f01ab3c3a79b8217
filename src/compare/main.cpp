#include <iostream>

#include "compare/command.hpp"

int main(int argc, char** argv) {
  return gpualign::compare::run_command(argc, argv, std::cout);
}
