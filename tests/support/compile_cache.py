"""What the tests of the compile cache share."""

MAKEFILE = """
    program: main.o
    \t$(CC) -o $@ $^
    main.o: main.c
    \t$(CC) -Ifirst -Isecond $(FLAGS) -c main.c
    check: program
    \t./program
"""


def counts(result):
    return result["compile_cache"]["hits"], result["compile_cache"]["misses"]
