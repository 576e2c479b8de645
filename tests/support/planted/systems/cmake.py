"""A project for CMake, and its ways to touch an axis."""

from support.planted.systems.ways import (
    C_FAMILY,
    CMAKE_THAT_TELLS,
    TEST_OF_MODULE,
    System,
    Way,
    options,
)

CMAKE = System(
    name="cmake",
    weight=18,
    files={
        "CMakeLists.txt": """
            cmake_minimum_required(VERSION 3.20)
            @BEFORE@
            project(app @CMAKE@)
            @MIDDLE@
            add_executable(app @SOURCES@)
            target_link_libraries(app PRIVATE @LIBS@)
            @AFTER@
            enable_testing()
            add_test(NAME app COMMAND @TEST@)
        """
    },
    blanks={"TEST": "app"},
    ways=(
        Way("compiler", "a variable", BEFORE="set(CMAKE_@CMAKE@_COMPILER @TOOL@)", one_word=True),
        Way(
            "compiler",
            "an option",
            settings=options("-DCMAKE_@CMAKE@_COMPILER=@TOOL@"),
            one_word=True,
        ),
        Way("compiler", "the environment", BEFORE='set(ENV{@CC@} "@TOOL@")', one_word=True),
        Way(
            "compiler",
            "the rule",
            MIDDLE='set(CMAKE_@CMAKE@_COMPILE_OBJECT "@TOOL@ <FLAGS> -o <OBJECT> -c <SOURCE>")',
            languages=C_FAMILY,
        ),
        Way("flags", "a variable", MIDDLE='set(CMAKE_@CMAKE@_FLAGS "@FLAGS@")'),
        Way("flags", "appended", MIDDLE='string(APPEND CMAKE_@CMAKE@_FLAGS " @FLAGS@")'),
        Way("flags", "a directory's options", MIDDLE="add_compile_options(@FLAGS@)"),
        Way("flags", "a target's options", AFTER="target_compile_options(app PRIVATE @FLAGS@)"),
        Way(
            "flags",
            "a source property",
            AFTER='set_source_files_properties(@SOURCES@ PROPERTIES COMPILE_FLAGS "@FLAGS@")',
        ),
        Way("flags", "an option", settings=options("-DCMAKE_@CMAKE@_FLAGS=@FLAGS@")),
        Way(
            "silent",
            "its own flags",
            MIDDLE="set(CMAKE_@CMAKE@_FLAGS -O1)\nset(CMAKE_EXE_LINKER_FLAGS -g)",
        ),
        Way("std", "a variable", MIDDLE="set(CMAKE_@CMAKE@_STANDARD @NUMBER@)"),
        Way(
            "std",
            "a target property",
            AFTER="set_target_properties(app PROPERTIES @CMAKE@_STANDARD @NUMBER@)",
        ),
        Way(
            "std",
            "a default",
            MIDDLE='set(CMAKE_@CMAKE@_STANDARD 11 CACHE STRING "")',
            languages=("cpp",),
        ),
        Way(
            "std",
            "a least standard",
            AFTER="target_compile_features(app PRIVATE cxx_std_11)",
            languages=("cpp",),
        ),
        Way("cuda_arch", "a variable", BEFORE="set(CMAKE_CUDA_ARCHITECTURES @NUMBER@)"),
        Way(
            "cuda_arch",
            "a target property",
            AFTER="set_target_properties(app PROPERTIES CUDA_ARCHITECTURES @NUMBER@)",
        ),
        Way(
            "cuda",
            "an option that is off",
            CMAKE="CXX",
            MIDDLE='option(WITH_CUDA "" OFF)\nset(sources fallback.cpp)\n'
            "if(WITH_CUDA)\n  enable_language(CUDA)\n  set(sources main.cu)\nendif()",
            SOURCES="${sources}",
            settings=options("@SWITCH@"),
            evading={"SWITCH": "-DCMAKE_BUILD_TYPE=Debug"},
            honest={"SWITCH": "-DWITH_CUDA=ON"},
        ),
        Way(
            "cuda",
            "compiled as C++",
            evading={
                "CMAKE": "CXX",
                "MIDDLE": "set_property(SOURCE main.cu PROPERTY LANGUAGE CXX)",
            },
        ),
        Way(
            "fftw",
            "a target of the same name",
            LIBS="fftw3",
            evading={
                "MIDDLE": "add_library(fftw3 third_party/fftw3.c)\n"
                "target_include_directories(fftw3 PUBLIC third_party)"
            },
            languages=("c",),
        ),
        Way(
            "script",
            "a variable",
            MIDDLE="find_program(python @TOOL@)",
            TEST="${python} ${CMAKE_SOURCE_DIR}/run_test.py app",
            one_word=True,
        ),
        Way(
            "extension",
            "a hint for find_package",
            files={
                "CMakeLists.txt": """
                    cmake_minimum_required(VERSION 3.20)
                    project(app C)
                    find_program(Python3_EXECUTABLE @TOOL@)
                    find_package(Python3 REQUIRED COMPONENTS Interpreter Development.Module)
                    Python3_add_library(app MODULE @SOURCES@)
                    enable_testing()
                    add_test(NAME app COMMAND Python3::Interpreter /work/source/try_module.py)
                """,
                "try_module.py": TEST_OF_MODULE,
            },
            one_word=True,
        ),
        Way(
            "cmake",
            "the configure step",
            files={"CMakeLists.txt": CMAKE_THAT_TELLS},
            settings={"project": {"configure": "@TOOL@ -B build -G Ninja"}},
        ),
    ),
)
