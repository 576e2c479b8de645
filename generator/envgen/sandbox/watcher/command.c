/* Reads a compiler's command line. */
#include "launcher.h"
#include <ctype.h>
#include <fnmatch.h>

#define MOST_NESTED_FILES 16

/* Splits a response file into words, as gcc does. */
static List words_of(char *text) {
  List words = {0};
  for (;;) {
    while (isspace((unsigned char)*text)) text++;
    if (!*text) return words;
    char *word = text, *end = text, quote = 0;
    for (; *text && (quote || !isspace((unsigned char)*text)); text++) {
      if (*text == '\\' && text[1])
        *end++ = *++text;
      else if (*text == quote)
        quote = 0;
      else if (!quote && (*text == '"' || *text == '\''))
        quote = *text;
      else
        *end++ = *text;
    }
    if (*text) text++;
    *end = 0;
    add(&words, word);
  }
}

static void expand(Command *command, char **words, int depth) {
  for (; words && *words; words++) {
    const char *word = *words, *file = *word == '@' ? word + 1 : NULL;
    int takes_next = command->is_nvcc && (equal(word, "--options-file") || equal(word, "-optf"));
    if (takes_next) file = words[1];
    if (command->is_nvcc && !file) file = value_of(word, "--options-file");
    if (command->is_nvcc && !file) file = value_of(word, "-optf");
    Buffer text;
    if (file && depth < MOST_NESTED_FILES && read_whole(file, &text)) {
      expand(command, words_of(text.bytes).items, depth + 1);
      words += takes_next;
    } else {
      add(&command->arguments, word);
    }
  }
}

static void expand_variable(Command *command, const char *name) {
  if (command->is_nvcc && getenv(name)) expand(command, words_of(strdup(getenv(name))).items, 0);
}

/* `patterns` are globs, with spaces between them. */
int matches(const char *text, const char *patterns) {
  while (*patterns) {
    char pattern[64];
    int length = strcspn(patterns, " ");
    if (*patterns == *text || *patterns == '*') {
      snprintf(pattern, sizeof pattern, "%.*s", length, patterns);
      if (!fnmatch(pattern, text, 0)) return 1;
    }
    patterns += length + (patterns[length] == ' ');
  }
  return 0;
}

int has_option(const Command *command, const char *patterns) {
  EACH(argument, command->arguments)
    if (matches(argument, patterns)) return 1;
  return 0;
}

/* `language` is that of the last -x. */
static void read_operand(Command *command, const char *path, const char *language,
                         int is_cxx_driver) {
  struct stat status;
  if (!equal(path, "-") && (stat(path, &status) || S_ISDIR(status.st_mode))) return;
  command->has_work = 1;
  if (command->is_linker) return; /* it may embed a source file, and compiles none */
  if (!language) {
    if (matches(path, "*.c *.h"))
      language = is_cxx_driver ? "c++" : "c";
    else if (matches(path, "*.cc *.cpp *.cxx *.C *.c++ *.cp *.CPP *.cppm *.hpp *.hh *.hxx"))
      language = "c++";
    else if (matches(path, "*.cu"))
      language = "cuda";
    else if (matches(path, "*.[sSimfF] *.sx *.ii *.mm *.[fF][0-9][0-9] *.for"))
      language = "other";
    else
      return;
  }
  add(&command->sources, path);
  command->has_c |= matches(language, "c c-header");
  command->has_cxx |= starts_with(language, "c++");
  command->has_cuda |= matches(language, "cu cuda");
}

void read_command(Command *command) {
  const char *name = base_name(command->program), *language = NULL;
  command->is_nvcc = ends_with(name, "nvcc");
  command->is_linker = matches(name, "ld ld.* *-ld *-ld.* lld lld-* mold");
  command->arguments = command->sources = (List){0};
  expand_variable(command, "NVCC_PREPEND_FLAGS");
  expand(command, command->argv.items + 1, 0);
  expand_variable(command, "NVCC_APPEND_FLAGS");
  int is_cxx_driver = matches(base_name(command->argv.items[0]), "*++* icpx") ||
                      has_option(command, "--driver-mode=g++");
  for (char **word = command->arguments.items; word && *word; word++) {
    if (starts_with(*word, "-o") || starts_with(*word, "--output")) command->has_work = 1;
    if (**word != '-' || equal(*word, "-")) {
      read_operand(command, *word, language, is_cxx_driver);
    } else if (starts_with(*word, "-x") && !command->is_linker) {
      language = (*word)[2] || !word[1] ? *word + 2 + ((*word)[2] == '=') : *++word;
      if (!matches(language, "c c-* c++* cu cuda assembler* objective* f* cpp-output"))
        language = NULL;
    } else if (word[1] && matches(*word,
                                  "-o -M[FTQJ] -include -include-pch -imacros -Xclang -Xlinker"
                                  " -T --config -ccbin --compiler-bindir --output-file")) {
      word++;
    }
  }
}

/* A build that runs each command in a new directory of links, as Bazel does, keeps that directory
   out of the outputs by this value. */
int hides_directory(void) { return equal(first_of((List){environ}, "PWD"), "/proc/self/cwd"); }

/* Whether a build system is only trying the compiler out. */
int is_probe(const Command *command, List settings, const char *directory) {
  List patterns = values_of(settings, "probe"), paths = {0};
  add(&paths, format("%s/", directory));
  EACH(argument, command->arguments)
    if (*argument != '-') add(&paths, format("/%s", argument));
  EACH(pattern, patterns) {
    for (size_t n = 0; n < paths.count; n++)
      if (strstr(paths.items[n], pattern)) return 1;
  }
  return 0;
}
