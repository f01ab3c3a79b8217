gpualign_test(cli SOURCES cli_test.cpp LINK gpualign_cli gpualign_report)
