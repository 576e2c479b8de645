/* Runs the real compiler, and learns from its trace what it read and wrote. */
#include "launcher.h"
#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>

#define TRACE_LIBRARY "/envgen/watcher/trace.so"

#ifndef SYS_memfd_create /* the headers of an old sysroot */
#ifdef __x86_64__
#define SYS_memfd_create 319
#else
#define SYS_memfd_create 279
#endif
#endif

static int memory_file(void) {
  int file = syscall(SYS_memfd_create, "envgen", 1 /* MFD_CLOEXEC */);
  if (file < 0) {
    perror("envgen: memfd_create");
    exit(126);
  }
  return file;
}

static Buffer contents_of(int file) {
  lseek(file, 0, SEEK_SET);
  return read_rest(file);
}

/* The system call goes past the preloaded execve, which would lead back to the launcher. */
void become(const Command *command) {
  setenv("ENVGEN_LAUNCHED", format("%d", getpid()), 1);
  syscall(SYS_execve, command->program, command->argv.items, environ);
  perror(command->program);
  _exit(126);
}

static void start(const Command *command, const char *trace, int out, int err) {
  Command coloured = *command;
  const char *preloaded = getenv("LD_PRELOAD");
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  setenv(TRACE_VARIABLE, trace, 1);
  setenv("ENVGEN_TRACING", base_name(command->program), 1);
  setenv("LD_PRELOAD", preloaded ? format("%s:%s", preloaded, TRACE_LIBRARY) : TRACE_LIBRARY, 1);
  if (err >= 0) {
    if (isatty(2) && !command->is_nvcc && !has_option(command, "-f*color*")) {
      coloured.argv = (List){0};
      extend(&coloured.argv, command->argv);
      add(&coloured.argv, "-fdiagnostics-color=always");
    }
    dup2(out, 1);
    dup2(err, 2);
  }
  become(&coloured);
}

static List regular_files(List paths, List but) {
  List files = {0};
  struct stat status;
  EACH(path, paths) {
    if (starts_with(path, "/proc/") && !starts_with(path, "/proc/self/cwd/")) continue;
    if (starts_with(path, "/sys/") || starts_with(path, "/dev/std") || holds(but, path)) continue;
    if (!stat(path, &status) && S_ISREG(status.st_mode)) add(&files, path);
  }
  return files;
}

void run_traced(const Command *command, int captures, Run *run) {
  int trace = memory_file(), out = captures ? memory_file() : -1,
      err = captures ? memory_file() : -1;
  const char *trace_path = format("/proc/%d/fd/%d", getpid(), trace);
  clock_gettime(CLOCK_REALTIME, &run->started);
  signal(SIGCHLD, SIG_DFL);
  pid_t child = fork();
  if (child < 0) {
    perror("envgen: fork");
    exit(126);
  }
  if (!child) start(command, trace_path, out, err);
  while (waitpid(child, &run->status, 0) < 0 && errno == EINTR) continue;

  if (captures) run->out = contents_of(out), run->err = contents_of(err);
  run->trace = fields_of(contents_of(trace));
  EACH(field, run->trace)
    if (value_of(field, "child") || value_of(field, "child-argument")) add(&run->children, field);
  List read = values_of(run->trace, "read"), written = values_of(run->trace, "wrote");
  extend(&written, values_of(run->trace, "changed"));
  sort_unique(&read);
  sort_unique(&written);
  run->inputs = regular_files(read, written);
  run->outputs = regular_files(written, (List){0});
}
