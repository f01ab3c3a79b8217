gpualign_test(search SOURCES search_test.cpp LINK gpualign_build gpualign_search)
