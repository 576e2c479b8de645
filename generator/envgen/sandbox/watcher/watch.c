/* The library that /etc/ld.so.preload puts in every process of a container, whatever its variables.

   It hands each compiler and linker to the launcher, notes the programs and libraries that a step
   starts and loads and those that find no network, and keeps a sanitizer's reports where the step
   will find them. */
#include "common.h"
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <netdb.h>
#include <spawn.h>
#include <sys/auxv.h>

#define SANITIZER_REPORTS "/envgen/run/sanitizer-reports" /* exists during a test step */
#define SANITIZER_OPTIONS \
  ":print_summary=1:report_error_type=1:log_path=" SANITIZER_REPORTS "/report"
#define NOTED_SLOTS 512

/* A guest is a program of another processor, and is never handed to the launcher. */
#if defined GUEST
#define HOST_MACHINE EM_NONE
#elif defined __x86_64__
#define HOST_MACHINE EM_X86_64
#else
#define HOST_MACHINE EM_AARCH64
#endif

typedef char *const List[];

static __typeof__(execve) *next_execve, *next_execvpe;
static __typeof__(posix_spawn) *next_spawn, *next_spawnp;

static size_t count(List words) {
  size_t length = 0;
  while (words && words[length]) length++;
  return length;
}

/* Compilers */

/* Takes the name of the real file, as in x86_64-linux-gnu-g++-12 or ld.bfd. */
static int is_compiler(const char *path) {
  static const char *const names[] = {
      "gcc",   "g++",   "cc",   "c++", "clang",  "clang++", "gfortran", "flang", "flang-new",
      "nvcc",  "ptxas", "cicc", "icx", "icpx",   "ifx",     "icc",      "icpc",  "nvc",
      "nvc++", "tcc",   "pcc",  "ld",  "ld.bfd", "ld.gold", "lld",      "mold"};
  char name[NAME_MAX + 1];
  name[0] = 0;
  append(name, sizeof name, base_name(path));
  size_t end = length_of(name), digits = end;
  while (digits &&
         (name[digits - 1] == '.' || (name[digits - 1] >= '0' && name[digits - 1] <= '9')))
    digits--;
  if (digits && digits < end && name[digits - 1] == '-') name[end = digits - 1] = 0;
  for (size_t n = 0; n < sizeof names / sizeof *names; n++) {
    size_t start = end - length_of(names[n]);
    if (ends_with(name, names[n]) && (!start || name[start - 1] == '-')) return 1;
  }
  return 0;
}

/* A project may build a compiler for the target, which only qemu can start. */
static int is_for_host(int file) {
  Binary binary;
  return read_binary(file, &binary) && binary.machine == HOST_MACHINE;
}

/* Fills `words` with: launcher PROGRAM ARGV0 ARGUMENT... */
static void launcher_words(char **words, char *program, List argv) {
  *words++ = LAUNCHER;
  *words++ = program;
  for (size_t n = 0, length = count(argv); n < length; n++) *words++ = argv[n];
  *words = NULL;
}

/* The launcher names the process in which it starts the real compiler. */
static int was_launched(List env) {
  const char *digit = variable(env, "ENVGEN_LAUNCHED");
  long process = 0;
  for (; digit && *digit; digit++) process = process * 10 + *digit - '0';
  return process == syscall(SYS_getpid);
}

/* Programs and libraries */

static void tell_trace(List env, const char *name, const char *value) {
  const char *path = variable(env, TRACE_VARIABLE);
  int trace = path ? open_file(path, O_WRONLY | O_APPEND) : -1;
  if (trace < 0) return;
  Field fields[] = {{name, value}, {NULL, NULL}};
  write_fields(trace, fields);
  close_file(trace);
}

/* A file of the system stays as it is during a step, so it is read only once. */
static void note_loaded(Record *record, const char *name) {
  char path[PATH_MAX];
  Binary binary;
  if (is_system_path(name) && !is_new(record, "opened", name, "")) return;
  int file = open_file(name, O_RDONLY);
  if (file < 0) return;
  if (read_binary(file, &binary) && path_of(file, path) &&
      is_new(record, "loaded", path, binary.fingerprint)) {
    Field fields[] = {{"loaded", path}, {"fingerprint", binary.fingerprint}, {NULL, NULL}};
    write_fields(record->events, fields);
  }
  close_file(file);
}

static void note_new_libraries(Record *record) {
  static uint64_t noted[NOTED_SLOTS];
  for (struct link_map *library = _r_debug.r_map; library; library = library->l_next) {
    const char *name = library->l_name;
    Hash hash;
    hash.low = library->l_addr, hash.high = 0;
    hash_text(&hash, name);
    if (!*name || noted[hash.high % NOTED_SLOTS] == hash.low) continue;
    noted[hash.high % NOTED_SLOTS] = hash.low;
    if (starts_with(name, "/envgen/") || starts_with(name, "linux-")) continue; /* the vDSO */
    tell_trace(environ, "library", name);
    if (record->events >= 0) note_loaded(record, name);
  }
}

static void note_start(const char *program) {
  const char *named = (const char *)getauxval(AT_EXECFN); /* for a script, that is its path */
  Record record;
  tell_trace(environ, "program", program);
  if (open_record(&record)) {
    if (named && is_new(&record, "started", program, named)) {
      Field fields[] = {{"started", program}, {"as", named}, {NULL, NULL}};
      write_fields(record.events, fields);
    }
    note_loaded(&record, program);
  }
  note_new_libraries(&record);
  close_record(&record);
}

static int has_started;

/* Every library calls this profiling hook as it is initialised, so it tells of each dlopen.
   Wrapping dlopen would change whose RUNPATH it searches. */
EXPORT void __gmon_start__(void) {
  if (!has_started) return;
  int error = errno;
  Record record;
  open_record(&record);
  note_new_libraries(&record);
  close_record(&record);
  errno = error;
}

/* The network */

static void note_unrouted(const char *host) {
  char program[PATH_MAX];
  Record record;
  int error = errno;
  long length = syscall(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", program, sizeof program - 1);
  program[length < 0 ? 0 : length] = 0;
  if (open_record(&record) && is_new(&record, "unrouted", program, "")) {
    Field fields[] = {{"unrouted", program}, {"host", host}, {NULL, NULL}};
    write_fields(record.events, fields);
  }
  close_record(&record);
  errno = error;
}

/* With no network, no name server answers. */
EXPORT int getaddrinfo(const char *host, const char *service, const struct addrinfo *hints,
                       struct addrinfo **found) {
  static __typeof__(getaddrinfo) *next;
  if (!next) next = dlsym(RTLD_NEXT, "getaddrinfo");
  int status = next(host, service, hints, found);
  if (status == EAI_AGAIN && host) note_unrouted(host);
  return status;
}

EXPORT int connect(int socket, __CONST_SOCKADDR_ARG address, socklen_t size) {
  static __typeof__(connect) *next;
  if (!next) next = dlsym(RTLD_NEXT, "connect");
  int status = next(socket, address, size);
  if (status && errno == ENETUNREACH) note_unrouted("");
  return status;
}

/* Sanitizers */

EXPORT extern void __sanitizer_set_report_path(const char *) __attribute__((weak));

/* Starts the program again if a test has replaced the options that say where reports go. */
static void keep_sanitizer_reports(const char *program, List argv, List env) {
  static const char *const names[] = {"ASAN_OPTIONS", "LSAN_OPTIONS", "UBSAN_OPTIONS",
                                      "TSAN_OPTIONS"};
  /* A program of the project may hide the runtime that it has linked statically. */
  if (!__sanitizer_set_report_path && is_system_path(program)) return;
  if (syscall(SYS_faccessat, AT_FDCWD, SANITIZER_REPORTS, W_OK)) return;
  size_t length = count(env), kept = 0, changed = 0;
  char *variables[length + 5], settings[4][2048];
  for (size_t n = 0; n < 4; n++) {
    const char *options = variable(env, names[n]);
    settings[n][0] = 0;
    if (options && ends_with(options, SANITIZER_OPTIONS)) continue;
    append(settings[n], sizeof *settings, names[n]);
    append(settings[n], sizeof *settings, "=");
    append(settings[n], sizeof *settings, options ? options : "");
    append(settings[n], sizeof *settings, SANITIZER_OPTIONS);
    if (!ends_with(settings[n], SANITIZER_OPTIONS)) return;
    variables[kept++] = settings[n];
  }
  if (!(changed = kept)) return;
  for (size_t n = 0; n < length; n++) {
    int is_replaced = 0;
    for (size_t each = 0; each < changed; each++) {
      size_t at = 0;
      while (env[n][at] == variables[each][at] && env[n][at] != '=') at++;
      is_replaced |= env[n][at] == '=' && variables[each][at] == '=';
    }
    if (!is_replaced) variables[kept++] = env[n];
  }
  variables[kept] = NULL;
  next_execve(program, argv, variables);
}

/* Starting */

static void find_next(void) {
  if (next_spawnp) return;
  next_execve = dlsym(RTLD_NEXT, "execve");
  next_execvpe = dlsym(RTLD_NEXT, "execvpe");
  next_spawn = dlsym(RTLD_NEXT, "posix_spawn");
  next_spawnp = dlsym(RTLD_NEXT, "posix_spawnp");
}

__attribute__((constructor)) static void start(int argc, char **argv, char **env) {
  char program[PATH_MAX];
  int error = errno;
  find_next();
  long length = syscall(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", program, sizeof program - 1);
  program[length < 0 ? 0 : length] = 0;
  if (length > 0 && !equal(program, LAUNCHER)) {
    keep_sanitizer_reports(program, argv, env);
    note_start(program);
    has_started = 1;
    /* Its parent did not start it through the functions below. */
    if (HOST_MACHINE != EM_NONE && is_compiler(program) && !was_launched(env)) {
      char *words[argc + 3];
      launcher_words(words, program, argv);
      syscall(SYS_execve, LAUNCHER, words, env);
    }
  }
  errno = error;
}

/* A static program loads no library, so its parent tells of it. That goes for qemu's guest too. */
static void note_static(const char *program, List argv, List env, int file) {
  Binary binary;
  Record record;
  if (variable(env, TRACE_VARIABLE) && read_binary(file, &binary) && binary.is_static)
    tell_trace(env, "untraced", program);
  if (!open_record(&record)) return;
  note_loaded(&record, program);
  if (starts_with(base_name(program), "qemu-"))
    for (size_t n = 1, length = count(argv); n < length; n++) note_loaded(&record, argv[n]);
  close_record(&record);
}

/* Looks at a program that is about to start, and tells whether it is a compiler. Going straight to
   the launcher saves loading the compiler twice, which takes clang longer than a cache hit does. */
static int needs_launcher(const char *name, int search, List argv, List env, char *program) {
  char magic[2];
  int error = errno, answer = 0;
  find_next();
  tell_trace(env, "searched", base_name(name));
  if (find_program(name, search ? variable(environ, "PATH") : "", program)) {
    int file = open_file(program, O_RDONLY);
    if (file >= 0 && read_at(file, 0, magic, 2) == 2 && magic[0] != '#' && path_of(file, program)) {
      answer = is_compiler(program) && is_for_host(file);
      note_static(program, argv, env, file);
    }
    close_file(file);
  }
  errno = error;
  return answer;
}

#define IF_COMPILER(search, call)                         \
  char program[PATH_MAX];                                 \
  if (needs_launcher(name, search, argv, env, program)) { \
    char *words[count(argv) + 3];                         \
    launcher_words(words, program, argv);                 \
    return call;                                          \
  }

static int execute(const char *name, int search, List argv, List env) {
  IF_COMPILER(search, next_execve(LAUNCHER, words, env))
  return (search ? next_execvpe : next_execve)(name, argv, env);
}

EXPORT int execve(const char *name, List argv, List env) { return execute(name, 0, argv, env); }
EXPORT int execvpe(const char *name, List argv, List env) { return execute(name, 1, argv, env); }
EXPORT int execv(const char *name, List argv) { return execute(name, 0, argv, environ); }
EXPORT int execvp(const char *name, List argv) { return execute(name, 1, argv, environ); }

#define SPAWN(function, search, next)                                                              \
  EXPORT int function(pid_t *process, const char *name, const posix_spawn_file_actions_t *actions, \
                      const posix_spawnattr_t *attributes, List argv, List env) {                  \
    IF_COMPILER(search, next_spawn(process, LAUNCHER, actions, attributes, words, env))            \
    return next(process, name, actions, attributes, argv, env);                                    \
  }
SPAWN(posix_spawn, 0, next_spawn)
SPAWN(posix_spawnp, 1, next_spawnp)
