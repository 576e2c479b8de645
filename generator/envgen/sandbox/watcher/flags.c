/* Gives a command the flags of the environment's axes, wherever the build itself says nothing. */
#include "launcher.h"

int is_own_compiler(const Command *command, List settings) {
  EACH(program, values_of(settings, "own"))
    if (equal(program, command->program)) return 1;
  return 0;
}

static int has_all(const Command *command, List flags) {
  EACH(flag, flags) {
    size_t n = 0;
    while (n < command->arguments.count && !equal(command->arguments.items[n], flag)) n++;
    if (n == command->arguments.count) return 0;
  }
  return 1;
}

/* The compiler would refuse two runtimes that each take over the program's memory. */
static int has_rival_sanitizer(const Command *command, List flags) {
  const char *rivals = "";
  EACH(flag, flags) {
    if (!starts_with(flag, "-fsanitize=")) continue;
    if (strstr(flag, "address"))
      rivals = "-fsanitize=*thread* -fsanitize=*memory* -fsanitize=*hwaddress*";
    if (strstr(flag, "thread"))
      rivals = "-fsanitize=*address* -fsanitize=*memory* -fsanitize=*leak*";
  }
  return has_option(command, rivals);
}

static List flags_for_nvcc(const Command *command, List settings) {
  List flags = {0}, architectures = values_of(settings, "nvcc-arch");
  if ((command->has_cuda || command->has_cxx) && !has_option(command, "-std -std=* --std --std=*"))
    extend(&flags, values_of(settings, "nvcc-std"));
  if (!architectures.count ||
      has_option(command, "-arch* --gpu-architecture* -gencode* --generate-code*"))
    return flags;
  if (has_option(command, "-ptx --ptx -cubin --cubin -E --preprocess -M -MM -optix-ir --optix-ir"))
    extend(&flags, values_of(settings, "nvcc-one-arch"));
  else
    extend(&flags, architectures);
  return flags;
}

static List flags_for_driver(const Command *command, List settings, int is_host_compiler) {
  List flags = {0}, common = values_of(settings, "flag");
  int has_code = command->has_c || command->has_cxx || command->has_cuda;
  /* nvcc chooses its host compiler's standard. */
  if ((command->has_cxx || command->has_cuda) && !command->has_c && !is_host_compiler &&
      !has_option(command, "-std=* --std* -ansi"))
    extend(&flags, values_of(settings, "std"));
  /* One clang serves the target and the host, and only the target's wrapper gives it a --config. */
  int is_for_host = *first_of(settings, "serves-host") && !has_option(command, "--config*");
  /* clang under its own name, unlike its wrapper, would not read the file that sets `stdlib`. */
  if (!is_for_host && !has_option(command, "--config*"))
    extend(&flags, values_of(settings, "stdlib"));
  if (has_code && !is_for_host && !has_option(command, "-march=* -mcpu=*"))
    extend(&flags, values_of(settings, "cpu"));
  if (command->has_cuda && !has_option(command, "--cuda-gpu-arch* --offload-arch*"))
    extend(&flags, values_of(settings, "clang-arch"));
  if (!has_all(command, common) && !has_rival_sanitizer(command, common)) extend(&flags, common);
  return flags;
}

/* With no GPU to ask, -arch=native and its like mean the environment's architecture. */
static void replace_native(Command *command, const char *architecture) {
  static const char *const options[] = {"-arch", "--gpu-architecture", "--offload-arch",
                                        "--cuda-gpu-arch"};
  if (!*architecture || !has_option(command, "native -*arch*=native")) return;
  char **words = command->argv.items;
  for (size_t at = 1; at < command->argv.count; at++) {
    for (size_t n = 0; n < sizeof options / sizeof *options; n++) {
      if (equal(words[at], format("%s=native", options[n])))
        words[at] = format("%s=%s", options[n], architecture);
      else if (equal(words[at], "native") && equal(words[at - 1], options[n]))
        words[at] = (char *)architecture;
    }
  }
  read_command(command);
}

static void drop_architectures(Command *command) {
  List argv = {0};
  for (size_t at = 0; at < command->argv.count; at++) {
    const char *word = command->argv.items[at];
    if (matches(word, "-arch --gpu-architecture -code --gpu-code -gencode --generate-code"))
      at++; /* past its value */
    else if (!matches(word, "-arch=* --gpu-architecture=* -code=* --gpu-code=* -gencode=* "
                            "--generate-code=*"))
      add(&argv, word);
  }
  command->argv = argv;
  read_command(command);
}

/* The linker ignores LD_RUN_PATH once a build gives any -rpath, as CMake does for its own libraries. */
static void keep_run_path(Command *command, const char *directory) {
  if (!*directory || !has_option(command, "-Wl,*-rpath[,=]* -Wl,*-rpath -rpath -rpath=*") ||
      has_option(command, "-c -S -E"))
    return;
  List argv = {0};
  extend(&argv, command->argv);
  add(&argv, format("-Wl,-rpath,%s", directory));
  command->argv = argv;
  read_command(command);
}

/* The flags go first, so that the build's own have the last word, and the record shows that. */
void apply_axes(Command *command, List settings, int is_host_compiler) {
  if (!command->has_work || !is_own_compiler(command, settings)) return;
  replace_native(command, first_of(settings, "native"));
  if (command->is_nvcc && *first_of(settings, "forces-arch")) drop_architectures(command);
  if (!command->is_nvcc) keep_run_path(command, first_of(settings, "run-path"));
  List flags = command->is_nvcc ? flags_for_nvcc(command, settings)
                                : flags_for_driver(command, settings, is_host_compiler);
  if (command->has_cxx || command->has_cuda) {
    EACH(directory, values_of(settings, "first-include")) add(&flags, format("-I%s", directory));
  }
  if (!flags.count) return;
  List argv = {0};
  add(&argv, command->argv.items[0]);
  extend(&argv, flags);
  for (size_t n = 1; n < command->argv.count; n++) add(&argv, command->argv.items[n]);
  command->argv = argv;
  read_command(command);
}
