/* The library that the launcher preloads into a compiler's processes. It reports each path that
   they read, write, or look for in vain, and each variable that they ask for. So nothing has to be
   guessed from options or sources. */
#include "common.h"
#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <sys/auxv.h>

static void report(const char *name, const char *path) {
  static int trace = -1;
  static pid_t process;
  int error = errno;
  if (process != getpid()) { /* a child may have closed the file */
    const char *file = variable(environ, TRACE_VARIABLE);
    trace = file ? open_file(file, O_WRONLY | O_APPEND) : -1;
    if (trace >= 0 && trace < 100) { /* out of the way of a shell's redirections */
      int high = syscall(SYS_fcntl, trace, F_DUPFD_CLOEXEC, 100);
      close_file(trace);
      trace = high;
    }
    process = getpid();
  }
  Field fields[] = {{name, path}, {NULL, NULL}};
  if (trace >= 0 && *path) write_fields(trace, fields);
  errno = error;
}

static void report_at(int directory, const char *name, const char *path) {
  report(directory == AT_FDCWD || *path == '/' ? name : "untraced", path);
}

static const char *access_of(int flags, int succeeded) {
  if (!succeeded) return errno == ENOENT ? "missed" : "sought";
  if ((flags & O_ACCMODE) == O_RDONLY) return "read";
  return flags & (O_TRUNC | O_EXCL) ? "wrote" : "changed";
}

static int traced_open(int directory, const char *path, int flags, int mode) {
  int file = syscall(SYS_openat, directory, path, flags, mode);
  report_at(directory, access_of(flags, file >= 0), path);
  return file;
}

#define OPEN(directory)                                              \
  va_list rest;                                                      \
  va_start(rest, flags);                                             \
  int file = traced_open(directory, path, flags, va_arg(rest, int)); \
  va_end(rest);                                                      \
  return file;
EXPORT int open(const char *path, int flags, ...){OPEN(AT_FDCWD)} EXPORT
    int open64(const char *path, int flags, ...){OPEN(AT_FDCWD)} EXPORT
    int openat(int directory, const char *path, int flags, ...){OPEN(directory)} EXPORT
    int openat64(int directory, const char *path, int flags, ...){OPEN(directory)} EXPORT
    int __open_2(const char *path, int flags) {
  return traced_open(AT_FDCWD, path, flags, 0);
}
EXPORT int __open64_2(const char *path, int flags) { return traced_open(AT_FDCWD, path, flags, 0); }

static void *traced_stream(const char *path, const char *mode, void *stream) {
  int flags = mode[0] == 'w' ? O_WRONLY | O_TRUNC : mode[0] == 'a' ? O_WRONLY : O_RDONLY;
  for (; *mode; mode++)
    if (*mode == '+') flags |= O_WRONLY;
  if (path) report(access_of(flags, stream != NULL), path);
  return stream;
}

EXPORT void *fopen(const char *path, const char *mode) {
  static __typeof__(fopen) *next;
  if (!next) next = dlsym(RTLD_NEXT, "fopen");
  return traced_stream(path, mode, next(path, mode));
}

EXPORT void *freopen(const char *path, const char *mode, void *stream) {
  static __typeof__(freopen) *next;
  if (!next) next = dlsym(RTLD_NEXT, "freopen");
  return traced_stream(path, mode, next(path, mode, stream));
}

EXPORT __typeof__(fopen) fopen64 __attribute__((alias("fopen")));
EXPORT __typeof__(freopen) freopen64 __attribute__((alias("freopen")));

EXPORT void *opendir(const char *path) {
  static __typeof__(opendir) *next;
  if (!next) next = dlsym(RTLD_NEXT, "opendir");
  void *directory = next(path);
  report(directory ? "listed" : access_of(O_RDONLY, 0), path);
  return directory;
}

static int traced_lookup(int directory, const char *path, int status) {
  if (path) report_at(directory, status && errno == ENOENT ? "missed" : "sought", path);
  return status;
}

/* On a 64-bit host, libc's struct stat is the kernel's. Programs for glibc before 2.33 call
 * __xstat. */
static int traced_stat(int directory, const char *path, void *status, int flags) {
  return traced_lookup(directory, path, syscall(SYS_newfstatat, directory, path, status, flags));
}

#define STAT(name, old_name, flags)                    \
  EXPORT int name(const char *path, void *status) {    \
    return traced_stat(AT_FDCWD, path, status, flags); \
  }                                                    \
  EXPORT int old_name(int version, const char *path, void *status) { return name(path, status); }
STAT(stat, __xstat, 0)
STAT(stat64, __xstat64, 0)
STAT(lstat, __lxstat, AT_SYMLINK_NOFOLLOW)
STAT(lstat64, __lxstat64, AT_SYMLINK_NOFOLLOW)

EXPORT int access(const char *path, int mode) {
  return traced_lookup(AT_FDCWD, path, syscall(SYS_faccessat, AT_FDCWD, path, mode));
}

EXPORT char *getenv(const char *name) {
  report("variable", name);
  return (char *)variable(environ, name);
}

/* A compiler calls this only to expand __DATE__, __TIME__ or __TIMESTAMP__. */
EXPORT void *localtime(const void *time) {
  static __typeof__(localtime) *next;
  if (!next) next = dlsym(RTLD_NEXT, "localtime");
  report("untraced", "the time");
  return next(time);
}

/* watch.c reports the file that runs, which for a script is only its interpreter. */
__attribute__((constructor)) static void report_script(void) {
  const char *named = (const char *)getauxval(AT_EXECFN);
  if (named && !equal(named, LAUNCHER)) report("program", named);
}

EXPORT int rename(const char *old, const char *new) {
  int status = syscall(SYS_renameat, AT_FDCWD, old, AT_FDCWD, new);
  if (!status) report("wrote", new);
  return status;
}

/* Relative paths would then start from another directory. */
EXPORT int chdir(const char *path) {
  report("untraced", path);
  return syscall(SYS_chdir, path);
}
