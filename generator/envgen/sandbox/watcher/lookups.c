/* The library that is preloaded when a failed step runs again, to learn what it looks for in vain.

   It writes a line `missed PATH` or `found PATH` for each lookup, `program NAME` for a name that is
   not on PATH, `library NAME` for each name that dlopen is given, and `output PATH` for a file that
   could not be made, since its directory is not there. */
#include "common.h"
#include <dlfcn.h>
#include <errno.h>

static void note(const char *outcome, const char *path) {
  char line[PATH_MAX] = "";
  int error = errno, file = open_file(RECORDING "/lookups", O_WRONLY | O_APPEND | O_NOFOLLOW);
  append(line, sizeof line - 1, outcome);
  if (equal(outcome, "output ") && *path != '/') {
    syscall(SYS_getcwd, line + length_of(line), sizeof line - 1 - length_of(line));
    append(line, sizeof line - 1, "/");
  }
  append(line, sizeof line - 1, path);
  append(line, sizeof line, "\n");
  if (file >= 0) syscall(SYS_write, file, line, length_of(line));
  close_file(file);
  errno = error;
}

/* A script that is there fails to start with the same error, if its interpreter is not. */
static int is_absent(int error, long path) {
  char line[256] = "", *start = line + 2, *end;
  if (error != ENOENT) return 0;
  int file = open_file((const char *)path, O_RDONLY);
  read_at(file, 0, line, sizeof line - 1);
  close_file(file);
  errno = error;
  if (!starts_with(line, "#!")) return 1;
  while (*start == ' ') start++;
  for (end = start; *end > ' '; end++) continue;
  *end = 0;
  note("missed ", start);
  return 0;
}

/* Each of these takes at most six words and gives one, so they can share a body. */
typedef long Function(long, long, long, long, long, long);

#define WATCH(name, path, has_missed, miss)                                                   \
  EXPORT Function watched_##name __asm__(#name);                                              \
  long watched_##name(long first, long second, long third, long fourth, long fifth, long sixth) { \
    static Function *next;                                                                    \
    if (!next) next = dlsym(RTLD_NEXT, #name);                                                \
    long result = next(first, second, third, fourth, fifth, sixth);                           \
    if (errno != EFAULT && path) note(has_missed ? miss : "found ", (const char *)path);      \
    return result;                                                                            \
  }
#define STATUS(name, path) WATCH(name, path, (int)result < 0 && errno == ENOENT, "missed ")
#define OPEN(name, path, flags) \
  WATCH(name, path, (int)result < 0 && errno == ENOENT, flags & O_CREAT ? "output " : "missed ")
#define STREAM(name) \
  WATCH(name, first, !result && errno == ENOENT, *(char *)second == 'r' ? "missed " : "output ")
#define STATUS_AND_64(name, path) STATUS(name, path) STATUS(name##64, path)

OPEN(open, first, second)
OPEN(open64, first, second)
OPEN(openat, second, third)
OPEN(openat64, second, third)
STATUS_AND_64(stat, first)
STATUS_AND_64(lstat, first)
STATUS_AND_64(fstatat, second)
STATUS_AND_64(__xstat, second) /* the names in glibc before 2.33 */
STATUS_AND_64(__lxstat, second)
STATUS_AND_64(__fxstatat, third)
STATUS(statx, second)
STATUS(access, first)
STATUS(eaccess, first)
STATUS(euidaccess, first)
STATUS(faccessat, second)
STREAM(fopen)
STREAM(fopen64)
WATCH(opendir, first, !result && errno == ENOENT, "missed ")
WATCH(execv, first, is_absent(errno, first), "missed ")
WATCH(execve, first, is_absent(errno, first), "missed ")
WATCH(execvp, first, is_absent(errno, first), "program ")
WATCH(posix_spawn, second, is_absent(result, second), "missed ")
WATCH(posix_spawnp, second, is_absent(result, second), "program ")

/* The real dlopen searches its caller's RUNPATH, so the last call must be a jump, as -O2 makes it. */
EXPORT void *dlopen(const char *name, int flags) {
  static __typeof__(dlopen) *next;
  if (!next) next = dlsym(RTLD_NEXT, "dlopen");
  if (name) note("library ", name);
  return next(name, flags);
}
