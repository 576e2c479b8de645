/* A library for every process of a CUDA environment that has no GPU. It notes who asks the driver
   for one: CUDA's runtime opens the driver's library at its first call, and others call cuInit.

   The host reads the notes after a failed test. Each is a line `ask PID`, the lines `program PATH`
   and `directory PATH`, a line `process COMMAND` for the process and each of its parents, and a
   line `frame OFFSET FUNCTION FILE` for each of its callers. A line `succeeded PID` follows if that
   process exits with 0. */
#include "common.h"
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_FRAMES 24
#define MOST_PARENTS 12
#define NO_DEVICE 100

static int has_started; /* some libraries open the driver as they are loaded, and ask nothing */

/* A build system learns what `native` means from a program that prints the GPUs' architectures. */
__attribute__((constructor)) static void start(void) {
  const char *probe = getenv("ENVGEN_NATIVE_PROBE"), *answer = getenv("ENVGEN_NATIVE_ARCHITECTURES");
  if (probe && answer && equal(probe, program_invocation_short_name))
    _exit(write(1, answer, strlen(answer)) < 0);
  has_started = 1;
}

static size_t read_of_process(long process, const char *name, char *text, size_t size) {
  char path[64];
  snprintf(path, sizeof path, "/proc/%ld/%s", process, name);
  int file = open_file(path, O_RDONLY);
  size_t length = read_at(file, 0, text, size - 1);
  close_file(file);
  text[length] = 0;
  return length;
}

static void put_processes(FILE *note) {
  long process = getpid();
  for (int n = 0; n < MOST_PARENTS && process > 1; n++) {
    char text[4096];
    size_t length = read_of_process(process, "cmdline", text, sizeof text);
    for (size_t at = 0; at + 1 < length; at++)
      if (!text[at] || text[at] == '\n') text[at] = ' ';
    fprintf(note, "process %s\n", text);
    read_of_process(process, "stat", text, sizeof text);
    const char *after_name = strrchr(text, ')');
    if (!after_name || sscanf(after_name, ") %*c %ld", &process) != 1) return;
  }
}

static void put_frames(FILE *note) {
  void *frames[MOST_FRAMES];
  for (int n = 0, count = backtrace(frames, MOST_FRAMES); n < count; n++) {
    char *call = (char *)frames[n] - 1, path[PATH_MAX];
    struct link_map *module;
    Dl_info found;
    if (!dladdr1(call, &found, (void **)&module, RTLD_DL_LINKMAP)) continue;
    if (!realpath(*module->l_name ? module->l_name : "/proc/self/exe", path)) continue;
    fprintf(note, "frame %lx %s %s\n", (unsigned long)(call - module->l_addr),
            found.dli_sname ? found.dli_sname : "?", path);
  }
}

static int open_notes(void) {
  return open_file(RECORDING "/driver", O_WRONLY | O_APPEND | O_NOFOLLOW);
}

static void note_exit(int status, void *unused) {
  int file = status ? -1 : open_notes();
  if (file >= 0) dprintf(file, "succeeded %d\n", getpid());
  close_file(file);
}

__attribute__((noinline)) static void note_ask(void) {
  int error = errno, file = open_notes();
  char *text;
  size_t size;
  FILE *note = file < 0 ? NULL : open_memstream(&text, &size);
  if (note) {
    on_exit(note_exit, NULL);
    fprintf(note, "ask %d\n", getpid());
    char path[PATH_MAX];
    if (realpath("/proc/self/exe", path)) fprintf(note, "program %s\n", path);
    if (getcwd(path, sizeof path)) fprintf(note, "directory %s\n", path);
    put_processes(note);
    put_frames(note);
    fclose(note);
    write(file, text, size);
    free(text);
  }
  close_file(file);
  errno = error;
}

/* The real dlopen searches its caller's RUNPATH, so the last call must be a jump, as -O2 makes it. */
EXPORT void *dlopen(const char *name, int flags) {
  static __typeof__(dlopen) *next;
  if (!next) next = dlsym(RTLD_NEXT, "dlopen");
  if (has_started && name && starts_with(base_name(name), "libcuda.so")) note_ask();
  return next(name, flags);
}

EXPORT int cuInit(unsigned flags) {
  static __typeof__(dlopen) *open_library;
  if (!open_library) open_library = dlsym(RTLD_NEXT, "dlopen");
  void *driver = open_library("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  int (*next)(unsigned) = driver ? dlsym(driver, "cuInit") : NULL;
  note_ask();
  return next ? next(flags) : NO_DEVICE;
}
